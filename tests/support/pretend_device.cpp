#include "support/pretend_device.hpp"

#include <cstring>
#include <map>
#include <set>
#include <span>
#include <vector>

#include <sys/mman.h>
#include <unistd.h>

namespace halocline::test {
namespace {

/// The pages of each allocation, without the one after them. Never deleted, since Views may be static too.
auto& pages_in_use = *new std::map<void*, std::span<std::byte>>;
auto& living_queues = *new std::set<Pretend::Queue*>;
int times_opened = 0;

void protect(std::span<std::byte> pages, bool open) {
  if (mprotect(pages.data(), pages.size(), open ? PROT_READ | PROT_WRITE : PROT_NONE) != 0)
    Kokkos::abort("the pretend device cannot protect its pages");
}

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }
std::size_t rounded_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

}  // namespace

struct Pretend::Queue {
  Queue() {
    works.reserve(4096);
    living_queues.insert(this);
  }
  Queue(const Queue&) = delete;
  ~Queue() {
    run();
    living_queues.erase(this);
  }

  void run() {
    if (works.empty() || std::exchange(running, true)) return;
    const PretendSpace::Opened opened;
    for (const auto& [work, call] : works) call(work);
    works.clear();
    running = false;
  }

  std::vector<std::pair<void*, void (*)(void*)>> works;
  bool running = false;
};

PretendSpace::Opened::Opened() {
  if (times_opened++ > 0) return;
  for (const auto& entry : pages_in_use) protect(entry.second, true);
}

PretendSpace::Opened::~Opened() {
  if (--times_opened > 0) return;
  for (const auto& entry : pages_in_use) protect(entry.second, false);
}

void* PretendSpace::allocate(std::size_t bytes) {
  const std::size_t length = rounded_up(bytes, page_bytes());
  void* const mapped = mmap(nullptr, length + page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const std::span pages(static_cast<std::byte*>(mapped), length);
  protect(pages, true);
  std::memset(pages.data(), 0xf7, length);
  protect(pages, times_opened > 0);
  return pages_in_use.emplace(pages.last(rounded_up(bytes, 64)).data(), pages).first->first;
}

void PretendSpace::deallocate(void* memory) {
  Pretend::fence_all();
  const std::span<std::byte> pages = pages_in_use.extract(memory).mapped();
  munmap(pages.data(), pages.size() + page_bytes());
}

Pretend::Pretend() {
  static const auto& shared = *new std::shared_ptr(std::make_shared<Queue>());
  queue_ = shared;
}

Pretend Pretend::fresh() {
  Pretend instance;
  instance.queue_ = std::make_shared<Queue>();
  return instance;
}

void Pretend::fence(const std::string& /*label*/) const { queue_->run(); }

void Pretend::fence_all() {
  for (Queue* const queue : living_queues) queue->run();
}

std::size_t Pretend::queued() const { return queue_->works.size(); }

void Pretend::push(void* work, void (*run)(void*)) const { queue_->works.emplace_back(work, run); }

void Pretend::queue_copy(void* to, const void* from, std::size_t bytes) const {
  queue([=] { std::memcpy(to, from, bytes); });
}

}  // namespace halocline::test
