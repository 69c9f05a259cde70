#include <fmt/format.h>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/codec.hpp>
#include <halocline/comm/master_worker.hpp>
#include <halocline/comm/pipeline.hpp>
#include <halocline/kernels/product/multiply.hpp>
#include <halocline/solvers/products/multiply.hpp>
#include <halocline/solvers/products/schedule.hpp>

namespace halocline::products {
namespace {

using product::bytes_in;
using product::Lines;
using product::some_of;

class BlasMultiplier final : public Multiplier {
 public:
  explicit BlasMultiplier(const AnySpace& space) : space_(space) {}

  void reserve(const Shape& block) override { block_ = block; }
  void warm_up() override {
    with_space(space_, [&](auto space) { product::warm_up(space, block_.rows, block_.depth, block_.columns); });
  }
  void take_rows(const Lines& rows) override { rows_ = rows; }
  void multiply(const Lines& columns, const Lines& c, const std::function<bool()>& poll) override {
    with_space(space_, [&](auto space) { product::multiply(space, rows_, columns, c, poll); });
  }
  [[nodiscard]] std::string name() const override { return product::blas_name(); }

 private:
  AnySpace space_;
  Shape block_;
  Lines rows_;
};

/// What both ways of multiplying have.
class Team : public Product {
 public:
  Team(const AnySpace& space, const Communicator& world, const Shape& shape, Index panel,
       std::unique_ptr<Multiplier> multiplier)
      : space_(space),
        world_(world),
        shape_(shape),
        multiplier_(multiplier ? std::move(multiplier) : std::make_unique<BlasMultiplier>(space)) {
    world.agree([&] { multiplier_->reserve({own_rows_, shape.depth, std::min(panel, shape.columns)}); });
  }

  void warm_up() const override { multiplier_->warm_up(); }
  [[nodiscard]] std::string multiplier_name() const override { return multiplier_->name(); }

 protected:
  /// Fails on every rank if it fails on one.
  [[nodiscard]] Lines allocate(const std::string& name, Index count, Index length) const {
    Lines lines;
    world_.agree(
        [&] { with_space(space_, [&](auto space) { lines = product::allocate(space, name, count, length); }); });
    return lines;
  }

  void take_own_rows() const { multiplier_->take_rows(some_of(a_, 0, own_rows_)); }

  AnySpace space_;
  Communicator world_;
  Shape shape_;
  std::unique_ptr<Multiplier> multiplier_;
  Shares blocks_ = shape_.blocks(world_.size());
  Index own_rows_ = blocks_.count(world_.rank());
  MasterWorker dealer_{world_};
  Lines a_ = allocate("a", shape_.held_rows(world_.rank(), world_.size()), shape_.depth);
};

class Pipelined final : public Team {
 public:
  Pipelined(const AnySpace& space, const Communicator& world, const Shape& shape, const Tuning& tuning,
            std::unique_ptr<Multiplier> multiplier)
      : Team(space, world, shape, tuning.panel, std::move(multiplier)),
        pipeline_(world, tuning.stream(shape), tuning.transport) {}

  [[nodiscard]] Matrices matrices() const override { return {a_, b_, c_, blocks_.first(world_.rank())}; }
  [[nodiscard]] Transport transport() const override { return transport_of(pipeline_.chain()); }

  Traffic run() override {
    dealer_.start_scatter(blocks_, bytes_in(a_));
    dealer_.finish();
    take_own_rows();
    pipeline_.run([&](const Panel& panel) {
      const Lines columns = columns_in(panel.bytes);
      const Lines c = some_of(c_, panel.offset / shape_.line_bytes(), static_cast<Index>(columns.extent(0)));
      multiplier_->multiply(columns, c, [&] { return pipeline_.progress(); });
    });
    Traffic traffic = dealer_.traffic();
    traffic += pipeline_.traffic();
    return traffic;
  }

  [[nodiscard]] std::string describe() const override {
    const Chain& chain = pipeline_.chain();
    const int rank = world_.rank();
    std::string text = fmt::format("{} row(s) of A", own_rows_);
    if (!chain.leads(rank))
      text += fmt::format("; reads rank {}'s panels in the window", chain.station_of(rank).front());
    if (const int from = chain.upstream_of(rank); from != Chain::nobody)
      text += fmt::format("; gets panels from rank {}", from);
    if (const int to = chain.downstream_of(rank); to != Chain::nobody)
      text += fmt::format("; sends panels to rank {}", to);
    return text;
  }

 private:
  [[nodiscard]] Lines columns_in(std::span<const std::byte> bytes) const {
    auto* const numbers = reinterpret_cast<double*>(const_cast<std::byte*>(bytes.data()));
    return Lines(numbers, std::ssize(bytes) / shape_.line_bytes(), shape_.depth);
  }

  Pipeline pipeline_;
  Lines b_ = columns_in(pipeline_.source());
  Lines c_ = allocate("c", shape_.columns, own_rows_);
};

class MasterAndWorkers final : public Team {
 public:
  using Team::Team;

  [[nodiscard]] Matrices matrices() const override { return {a_, x_, world_.rank() == 0 ? y_ : Lines()}; }
  [[nodiscard]] std::string describe() const override { return fmt::format("{} row(s) of A, from rank 0", own_rows_); }

  /// The master multiplies its own block while the others' leave.
  Traffic run() override {
    const bool master = world_.rank() == 0;
    dealer_.start_broadcast(bytes_in(x_));
    dealer_.start_scatter(blocks_, bytes_in(a_));
    if (!master) dealer_.finish();
    take_own_rows();
    multiplier_->multiply(x_, Lines(y_.data(), 1, own_rows_), [&] { return dealer_.progress(); });
    if (master) dealer_.finish();
    dealer_.start_gather(shape_.numbers(world_.size()), bytes_in(y_));
    dealer_.finish();
    return dealer_.traffic();
  }

 private:
  Lines x_ = allocate("x", 1, shape_.depth);
  Lines y_ = allocate("y", 1, static_cast<Index>(a_.extent(0)));
};

/// Calls visit(i, j) for each element of a matrix.
template <class Matrix, class Visit>
void for_each_element(const AnySpace& any_space, const Matrix& matrix, const Visit& visit) {
  with_space(any_space, [&]<class Space>(const Space& space) {
    const Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>> rows(space, 0, matrix.extent(0));
    Kokkos::parallel_for("halocline::products::copy", rows, [&](std::size_t i) {
      for (std::size_t j = 0; j < matrix.extent(1); ++j) visit(i, j);
    });
  });
}

}  // namespace

Transport transport_of(const Chain& chain) {
  const bool shares = std::ranges::any_of(chain.stations(), [](const Station& station) { return station.size() > 1; });
  return shares ? Transport::window : Transport::message;
}

std::unique_ptr<Product> make_pipelined(const AnySpace& space, const Communicator& world, const Shape& shape,
                                        const Tuning& tuning, std::unique_ptr<Multiplier> multiplier) {
  return std::make_unique<Pipelined>(space, world, shape, tuning, std::move(multiplier));
}

std::unique_ptr<Product> make_master_worker(const AnySpace& space, const Communicator& world, const Shape& shape,
                                            std::unique_ptr<Multiplier> multiplier) {
  refuse_if(shape.columns != 1, "a master and its workers take one column, not {}", shape.columns);
  return std::make_unique<MasterAndWorkers>(space, world, shape, 1, std::move(multiplier));
}

void multiply(const AnySpace& space, const Communicator& world, const AnyMatrix<const double>& a,
              const AnyMatrix<const double>& b, const AnyMatrix<double>& c, std::unique_ptr<Multiplier> multiplier) {
  const auto shape = from_root(world, [&] {
    refuse_if(a.extent(1) != b.extent(0) || c.extent(0) != a.extent(0) || c.extent(1) != b.extent(1) ||
                  a.size() * b.size() == 0,
              "cannot multiply {}x{} by {}x{} into {}x{}", a.extent(0), a.extent(1), b.extent(0), b.extent(1),
              c.extent(0), c.extent(1));
    return Shape{a.extent_int(0), a.extent_int(1), b.extent_int(1)};
  });
  Tuning tuning;
  tuning.panel = try_panel(shape, tuning.chain(world.topology().placement), world);
  Pipelined plan(space, world, shape, tuning, std::move(multiplier));
  const Matrices own = plan.matrices();
  if (world.rank() == 0) {
    for_each_element(space, a, [&](auto i, auto k) { own.a(i, k) = a(i, k); });
    for_each_element(space, b, [&](auto k, auto j) { own.b(j, k) = b(k, j); });
  }
  plan.run();

  const Lines rows("halocline::products::rows", shape.held_rows(world.rank(), world.size()), shape.columns);
  for_each_element(space, own.c, [&](auto j, auto i) { rows(i, j) = own.c(j, i); });
  MasterWorker collector(world);
  collector.start_gather({shape.rows, shape.columns * Index{sizeof(double)}, world.size()}, bytes_in(rows));
  collector.finish();
  if (world.rank() == 0) for_each_element(space, c, [&](auto i, auto j) { c(i, j) = rows(i, j); });
}

}  // namespace halocline::products
