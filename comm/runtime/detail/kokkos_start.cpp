#include "kokkos_start.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>

#include <halocline/base/refusal.hpp>
#include <halocline/comm/codec.hpp>
#include <halocline/comm/hardware.hpp>
#include <halocline/comm/runtime.hpp>

#include "backend/detail/kokkos.hpp"
#include "event_log/detail/log.hpp"
#include "hardware_map.hpp"

namespace halocline::detail {
namespace {

/// OpenMP's default is every processor that the rank may use, which oversubscribes unless each rank has its own.
/// Collective over the ranks that share a host.
int fair_share_of_cores(const mpi::Comm& host) {
  std::string own;
  Codec<std::vector<int>>::write(usable_cores(), own);
  std::vector<Binding> ranks;
  for (std::string_view theirs : host.all_gather(own))
    ranks.push_back({.cores = Codec<std::vector<int>>::read(theirs)});
  return std::min(fair_threads(ranks[host.rank()], ranks, local_hardware().allowed_cores), kokkos::default_threads());
}

std::vector<std::string> take_kokkos_arguments(int& argc, char** argv) {
  std::vector<std::string> taken;
  int kept = 0;
  for (int i = 0; i < argc; ++i) {
    if (std::string_view(argv[i]).starts_with("--kokkos-")) {
      taken.emplace_back(argv[i]);
    } else {
      argv[kept++] = argv[i];
    }
  }
  if (kept < argc) argv[kept] = nullptr;
  argc = kept;
  return taken;
}

/// Collective. Gives this rank a GPU by its place on the host, unless the user has said which. Kokkos would go by a
/// launcher's variables, where it knows them, and otherwise put all ranks on the first.
void choose_device(const mpi::Comm& all, const mpi::Comm& host, std::vector<std::string>& arguments) {
  const auto names_device = [](const std::string& argument) { return argument.find("device") != std::string::npos; };
  const auto is_set = [](const char* variable) { return std::getenv(variable) != nullptr; };
  constexpr std::array variables{"KOKKOS_DEVICE_ID", "KOKKOS_NUM_DEVICES", "KOKKOS_RAND_DEVICES",
                                 "KOKKOS_MAP_DEVICE_ID_BY", "KOKKOS_VISIBLE_DEVICES"};
  const auto devices = static_cast<int>(visible_gpus().size());
  const int without = all.least(devices > 0 ? all.size() : all.rank());
  refuse_if(without < all.size(),
            "this is a CUDA build, which needs a GPU, and rank {} finds none; see what nvidia-smi says there", without);
  if (std::ranges::any_of(arguments, names_device) || std::ranges::any_of(variables, is_set)) return;
  arguments.push_back("--kokkos-device-id=" + std::to_string(device_for(host.rank(), host.size(), devices)));
}

void start_with_threads(std::vector<std::string> arguments, int threads, int default_threads) {
  const auto names_threads = [](const std::string& argument) { return argument.find("threads=") != std::string::npos; };
  const bool user_chose = std::getenv("OMP_NUM_THREADS") != nullptr || std::getenv("KOKKOS_NUM_THREADS") != nullptr ||
                          std::ranges::any_of(arguments, names_threads);
  if (threads == 0 && !user_chose) threads = default_threads;
  if (threads > 0) {
    std::erase_if(arguments, names_threads);
    unsetenv("KOKKOS_NUM_THREADS");  // Kokkos 3 aborts if it disagrees with the flag
  }
  kokkos::start(std::move(arguments), threads);
}

}  // namespace

bool start_kokkos(const mpi::Comm& all, int& argc, char** argv, int threads, bool threads_denied) {
  // The virtual cluster's nodes each believe that they have the host to themselves.
  const auto host = tracing::pretend_nodes().empty() ? all.split_shared() : all;
  const int fair_share = fair_share_of_cores(host);
  if (kokkos::running()) return false;
  std::vector<std::string> arguments = take_kokkos_arguments(argc, argv);
  if (kokkos::needs_gpu()) choose_device(all, host, arguments);
  start_with_threads(std::move(arguments), threads, threads_denied ? 1 : fair_share);
  return true;
}

}  // namespace halocline::detail
