#pragma once

// All that this layer's compiled code asks of Kokkos and OpenMP. Its other sources include neither, so the host's
// compiler takes them even where Kokkos calls for nvcc, which fails on fmt and on ranges.

#include <memory>
#include <string>
#include <vector>

namespace halocline::detail::kokkos {

bool running();
/// With its own command line, and so many `threads` unless that is 0.
void start(std::vector<std::string> arguments, int threads);
void finish();

/// Of the default space on the host.
int threads();
/// Calls work(context, thread) on each of those, and waits for them.
void on_each_thread(const std::string& label, void (*work)(const void* context, int thread), const void* context);
/// What OpenMP would take by itself; 1 without it.
int default_threads();
/// Starting Kokkos changes that for the whole program, but Kokkos does not depend on it.
void set_default_threads(int count);
/// Those of all OpenMP's places; none unless it pins threads.
std::vector<int> pinned_processors();

/// Whether it cannot start without one.
bool needs_gpu();
/// The addresses on their bus of those that this process can use.
std::vector<std::string> gpus();

/// What Kokkos calls around its kernels and regions.
struct Hooks {
  void (*enter_kernel)(const char* label);
  void (*leave_kernel)();
  void (*enter_region)(const char* label);
  void (*leave_region)();
};

/// In place of any other tool's, until the result is destroyed. Only one may exist.
std::shared_ptr<void> install(const Hooks& hooks);

}  // namespace halocline::detail::kokkos
