#pragma once

#include <map>
#include <string>
#include <tuple>

#include <halocline/mpi_models/schedule.hpp>

#include "operation_parts.hpp"

namespace halocline::detail {

struct OperationCost {
  double seconds = 0;
  Doubt doubt;
};

/// The structure of each operation, corrected by the machine's measurements of it.
class OperationCosts {
 public:
  /// Without `corrects`, it is quicker to make, and gives the structure alone.
  OperationCosts(const Cluster& cluster, bool corrects) : cluster_(cluster), corrects_(corrects) {}

  OperationCost of(MpiOperation operation, const Spread& spread, std::int64_t bytes);
  /// The most nodes on which it was timed; 0 for none.
  int measured_nodes(MpiOperation operation) { return measured(operation).most_nodes; }

 private:
  struct Measured {
    Correction correction;
    int most_nodes = 0;
    double noise = 0;
  };

  const Measured& measured(MpiOperation operation);
  [[nodiscard]] Correction::Case case_of(MpiOperation operation, const Spread& spread, std::int64_t bytes) const;

  const Cluster& cluster_;
  bool corrects_;
  std::map<MpiOperation, Measured> measured_;
  std::map<std::tuple<MpiOperation, Spread, std::int64_t>, Correction::Result> results_;
};

}  // namespace halocline::detail
