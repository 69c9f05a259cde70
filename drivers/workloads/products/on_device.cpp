#include "on_device.hpp"

#include <halocline/solvers/products/device_multiplier.hpp>

#include "workloads/device_space.hpp"

namespace halocline::drivers {

std::unique_ptr<products::Multiplier> multiplier_for(const products::Shape& shape) {
  return shape.on_device ? products::on_device(DeviceSpace()) : nullptr;
}

Calibration calibrate_product_on_device(Index columns, const std::vector<double>& working_set_bytes) {
  return products::calibrate_device(DeviceSpace(), columns, working_set_bytes);
}

}  // namespace halocline::drivers
