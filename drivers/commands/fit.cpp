#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halocline/mpi_models/detail/files.hpp>
#include <halocline/mpi_models/detail/text.hpp>

#include "commands/commands.hpp"
#include "commands/machine_output.hpp"
#include "formats/ping_pong.hpp"

namespace halocline::drivers {
namespace {

/// The samples of one mechanism, from all its files.
struct Pool {
  std::vector<Sample> one_way;
  std::vector<Sample> exchange;
  std::vector<Sample> overhead;
  std::string emulated;
};

void append(const std::vector<Sample>& more, std::vector<Sample>& samples) {
  samples.insert(samples.end(), more.begin(), more.end());
}

class FitCommand final : public Command {
 public:
  void add_options(Options& options) override {
    const Options::Spec link{.names = "--link",
                             .placeholder = "MECHANISM=FILE",
                             .help =
                                 "Output of osu_latency, IMB PingPong or NetPIPE, a size,time table, or a probed "
                                 "machine file. Files of one mechanism are pooled",
                             .required = true,
                             .repeatable = true};
    options.value(link, [this, link](const std::string& given) {
      const auto equals = given.find('=');
      if (equals == std::string::npos || equals + 1 == given.size())
        Options::refuse(link, given, "MECHANISM=FILE, as in network=osu.log");
      files_[parse_mechanism(given.substr(0, equals))].push_back(given.substr(equals + 1));
    });
    const Options::Spec breaks{"--breaks", "BYTES,...", "Start new segments at these sizes, and nowhere else"};
    options.value(breaks, [this, breaks](const std::string& given) {
      for (const std::string_view piece : detail::split(given, ',')) {
        const auto bytes = detail::parse_integer(detail::trim(piece));
        if (!bytes || *bytes <= (breaks_.empty() ? 0 : breaks_.back()))
          Options::refuse(breaks, given, "rising sizes in bytes, as in 1024,32768");
        breaks_.push_back(*bytes);
      }
    });
    options.choice({"--time-unit", "s|ms|us|ns", "For tables whose header gives none"}, units_.time);
    options.choice({"--size-unit", "B|kB|KiB|MB|MiB", "For tables whose header gives none (default B)"}, units_.size);
    output_.add_options(options, false);
  }

  Report execute(const Context& context) override {
    Machine machine = output_.open(context);
    for (const auto& [mechanism, paths] : files_) {
      Pool pool;
      for (const std::string& path : paths) read(context, mechanism, path, pool);
      const std::string source = fmt::format("{}", fmt::join(paths, ", "));
      Link link{
          .one_way = fit(pool.one_way, source), .emulated = pool.emulated, .notes = {{"source", as_note(source)}}};
      if (!pool.exchange.empty()) link.exchange = fit(pool.exchange, source);
      if (!pool.overhead.empty()) link.overhead = fit(pool.overhead, source);
      machine.links[mechanism] = link;
    }
    return output_.close(context, machine);
  }

 private:
  void read(const Context& context, Mechanism mechanism, const std::string& path, Pool& pool) const {
    const std::string text = detail::read_text(path);
    if (detail::trim(text).starts_with('{') && text.find("halocline-machine/") != std::string::npos) {
      Link link = parse_machine(text, path).links[mechanism];
      if (link.one_way.samples.empty())
        throw InputError(fmt::format("{}: has no samples of '{}'", path, name_of(mechanism)));
      append(link.one_way.samples, pool.one_way);
      if (link.exchange) append(link.exchange->samples, pool.exchange);
      if (link.overhead) append(link.overhead->samples, pool.overhead);
      if (!link.emulated.empty()) pool.emulated = link.emulated;
      return;
    }
    const PingPongData data = read_ping_pong(text, path, units_);
    for (const std::string& warning : data.warnings) context.warn(warning);
    context.note(fmt::format("{}: {}", path, data.summary));
    append(data.samples, pool.one_way);
  }

  [[nodiscard]] Curve fit(const std::vector<Sample>& samples, const std::string& source) const {
    try {
      return breaks_.empty() ? fit_curve(samples) : fit_curve(samples, breaks_);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", source, error.what()));
    }
  }

  std::map<Mechanism, std::vector<std::string>> files_;
  std::vector<std::int64_t> breaks_;
  TableUnits units_;
  MachineOutput output_;
};

}  // namespace

std::unique_ptr<Command> make_fit() { return std::make_unique<FitCommand>(); }

}  // namespace halocline::drivers
