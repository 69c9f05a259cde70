#include "cli/commands.hpp"
#include "report/machine_text.hpp"

namespace halocline::drivers {
namespace {

class ShowCommand final : public Command {
 public:
  void add_options(Options& options) override { options.text(required("machine", "FILE", "The machine file"), path_); }

  Report execute(const Context& context) override { return describe_machine(context.read_machine(path_)); }

 private:
  std::string path_;
};

}  // namespace

std::unique_ptr<Command> make_show() { return std::make_unique<ShowCommand>(); }

}  // namespace halocline::drivers
