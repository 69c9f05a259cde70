#pragma once

#include <halocline/mpi_models/logs/benchmarks.hpp>

#include "support/helpers.hpp"

namespace halocline::test {

/// Every input in these tests means the same: 8, 1024 and 65536 bytes took 1.5, 2.25 and 20 microseconds.
inline void expect_the_three_samples(const std::string& text, std::size_t runs = 1,
                                     const logs::TableUnits& units = {}) {
  SCOPED_TRACE(text);
  const std::vector<Sample> expected{{8, 1.5e-6}, {1024, 2.25e-6}, {65536, 20e-6}};
  const std::vector<Sample> samples = logs::read_ping_pong(text, "in.txt", units).samples;
  ASSERT_EQ(samples.size(), 3 * runs);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    EXPECT_EQ(samples[i].bytes, expected[i % 3].bytes);
    EXPECT_NEAR(samples[i].seconds, expected[i % 3].seconds, 1e-15);
  }
}

inline std::string complaint_about(const std::string& text) {
  return message_of([&] { logs::read_ping_pong(text, "in.txt", {}); });
}

}  // namespace halocline::test
