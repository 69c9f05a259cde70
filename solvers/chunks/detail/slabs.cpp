// Heat diffusion on slabs of whole rows, with ghosts as deep as the steps of an iteration.

#include <map>

#include <halocline/kernels/block.hpp>
#include <halocline/kernels/diffusion.hpp>
#include <halocline/solvers/heat/problem.hpp>

#include "pieces.hpp"

namespace halocline::chunks {
namespace {

template <class Space, int Dim>
class Slabs final : public Pieces {
 public:
  Slabs(const Space& space, const Problem& problem)
      : space_(space), problem_(problem), diffusion_(space, heat::Problem{}.rate) {}

  void add(Index id, bool fresh) override {
    const Box padded = grow(problem_.slab(id), problem_.depth, problem_.domain());
    slabs_[id] = {{allocate(padded), padded.lo, problem_.slab(id), problem_.domain().hi}, allocate(padded)};
    if (fresh) fill_with_noise(space_, problem_.seed, slabs_[id].now);
  }
  void remove(Index id) override { slabs_.erase(id); }

  std::span<std::byte> state(Index id) override { return rows(id, problem_.slab(id)); }
  std::span<std::byte> edge(Index id, Index peer) override { return rows(id, needed_by(peer, id)); }
  std::span<std::byte> ghosts(Index id, Index peer) override { return rows(id, needed_by(id, peer)); }

  void advance(Index id, Index iteration) override {
    auto& [now, next] = slabs_.at(id);
    const auto [box, domain, steps] = problem_.pass(id, iteration);
    diffusion_.advance(space_, {relative_to(box, now.origin), relative_to(domain, now.origin), steps}, now.field, next);
    std::swap(now.field, next);
  }

  std::uint64_t checksum(Index id) override { return summarize(space_, slabs_.at(id).now).checksum; }

 private:
  struct Slab {
    Block<Dim> now;
    Field<Dim> next;
  };

  [[nodiscard]] Field<Dim> allocate(const Box& box) const {
    Kokkos::LayoutRight layout;
    for (int axis = 0; axis < Dim; ++axis) layout.dimension[axis] = box.extent(axis);
    return Field<Dim>(Kokkos::view_alloc("halocline::balance::slab", space_), layout);
  }

  [[nodiscard]] Box needed_by(Index taker, Index giver) const {
    return grow(problem_.slab(taker), problem_.depth, problem_.slab(giver));
  }

  std::span<std::byte> rows(Index id, const Box& box) {
    const Block<Dim>& block = slabs_.at(id).now;
    const std::span all = std::as_writable_bytes(std::span(block.field.data(), block.field.size()));
    return all.subspan((box.lo[0] - block.origin[0]) * problem_.row_bytes(), box.extent(0) * problem_.row_bytes());
  }

  Space space_;
  const Problem& problem_;
  Diffusion<Space, Dim> diffusion_;
  std::map<Index, Slab> slabs_;
};

}  // namespace

std::unique_ptr<Pieces> make_slabs(const Problem& problem, const AnySpace& any_space) {
  return with_space(any_space, [&]<class Space>(Space space) -> std::unique_ptr<Pieces> {
    if (problem.dimensions() == 2) return std::make_unique<Slabs<Space, 2>>(space, problem);
    return std::make_unique<Slabs<Space, 3>>(space, problem);
  });
}

}  // namespace halocline::chunks
