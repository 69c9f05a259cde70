#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include <halocline/comm/grid.hpp>
#include <halocline/kernels/product/portable_product.hpp>
#include <halocline/solvers/products/multiplier.hpp>
#include <halocline/solvers/products/schedule.hpp>

namespace halocline::products {

/// Keeps the rank's rows of A on the device, and takes each panel of B there and its part of C back.
template <class Space>
class DeviceMultiplier final : public Multiplier {
 public:
  explicit DeviceMultiplier(const Space& space) : space_(space) {}

  void reserve(const Shape& block) override {
    constexpr Index staged_numbers = 1 << 22;  // of A at a time, on their way to being turned
    across_ = allocate(block.depth, block.rows);
    lines_ =
        allocate(std::max(block.columns, std::min(block.rows, divide_up(staged_numbers, block.depth))), block.depth);
    c_ = allocate(block.columns, block.rows);
  }

  /// A kernel is loaded at its first launch.
  void warm_up() override {
    constexpr Index side = product::least_broad_columns;
    const Own lines = allocate(side, side);
    const Own result = allocate(side, side);
    product::transpose(space_, lines, result, 0);
    for (const Index columns : {Index{1}, side})
      product::multiply_across(space_, lines, Own(lines.data(), columns, side), result);
    fence();
  }

  void take_rows(const product::Lines& rows) override {
    const auto count = static_cast<Index>(rows.extent(0));
    const auto most = static_cast<Index>(lines_.extent(0));
    for (Index first = 0; first < count; first += most)
      product::transpose(space_, upload(product::some_of(rows, first, std::min(most, count - first))), across_, first);
    fence();
  }

  void multiply(const product::Lines& columns, const product::Lines& c, const std::function<bool()>& poll) override {
    if (c.size() == 0) return;
    const Own result(c_.data(), c.extent(0), c.extent(1));
    product::multiply_across(space_, across_, upload(columns), result);
    if (poll) poll();
    Kokkos::deep_copy(space_, flat(c), flat(result));
    fence();
  }

  [[nodiscard]] std::string name() const override {
    return std::string("none: Halocline's kernel, on ") + Space::name();
  }

 private:
  using Own = product::LinesIn<typename Space::memory_space>;

  template <class View>
  static auto flat(const View& view) {
    return Kokkos::View<double*, Kokkos::LayoutRight, typename View::memory_space>(view.data(), view.size());
  }

  [[nodiscard]] Own allocate(Index count, Index length) const {
    return halocline::detail::make_field<double, Kokkos::LayoutRight>(space_, "halocline::products::device",
                                                                      std::array{count, length});
  }

  [[nodiscard]] Own upload(const product::Lines& lines) const {
    const Own staged(lines_.data(), lines.extent(0), lines.extent(1));
    Kokkos::deep_copy(space_, flat(staged), flat(lines));
    return staged;
  }

  void fence() const { halocline::detail::fence(space_, "halocline::products"); }

  Space space_;
  Own across_;  // A, by depth
  Own lines_;
  Own c_;
};

/// For a product that multiplies on `space`.
template <class Space>
std::unique_ptr<Multiplier> on_device(const Space& space) {
  return std::make_unique<DeviceMultiplier<Space>>(space);
}

/// Square blocks of A times so many `columns`, each with the fence after it.
template <class Space>
Calibration calibrate_device(const Space& space, Index columns, const std::vector<double>& working_set_bytes) {
  using Own = product::LinesIn<typename Space::memory_space>;
  const auto side_for = [](double bytes) { return static_cast<Index>(std::sqrt(bytes / sizeof(double))); };
  const Index most = side_for(working_set_bytes.back());
  const auto storage = halocline::detail::make_field<double, Kokkos::LayoutRight>(
      space, "halocline::products::calibration", std::array{most * (most + 2 * columns)});
  return [=](const CostTimer& time) {
    for (const double bytes : working_set_bytes) {
      const Shape shape{side_for(bytes), side_for(bytes), columns};
      const Own a(storage.data(), shape.depth, shape.rows);
      const Own b(a.data() + a.size(), columns, shape.depth);
      const Own c(b.data() + b.size(), columns, shape.rows);
      time(device_kind(columns), bytes, shape.multiply_adds(), [&] {
        product::multiply_across(space, a, b, c);
        halocline::detail::fence(space, "halocline::products");
      });
    }
  };
}

}  // namespace halocline::products
