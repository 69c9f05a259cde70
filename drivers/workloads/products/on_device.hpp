#pragma once

#include <memory>
#include <vector>

#include <halocline/solvers/calibration.hpp>
#include <halocline/solvers/products/multiplier.hpp>

namespace halocline::drivers {

/// Null for a shape that is multiplied on the host.
std::unique_ptr<products::Multiplier> multiplier_for(const products::Shape& shape);

Calibration calibrate_product_on_device(Index columns, const std::vector<double>& working_set_bytes);

}  // namespace halocline::drivers
