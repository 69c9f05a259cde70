// MPICH over UCX spins while it waits, which is ruinous with more ranks than cores. This makes an idle rank sleep.

#include <dlfcn.h>
#include <unistd.h>

extern "C" unsigned ucp_worker_progress(void* worker) {
  static const auto real = reinterpret_cast<unsigned (*)(void*)>(dlsym(RTLD_NEXT, "ucp_worker_progress"));
  static unsigned idle_calls = 0;
  const unsigned events = real(worker);
  idle_calls = events > 0 ? 0 : idle_calls + 1;
  if (idle_calls > 20) usleep(1);
  return events;
}
