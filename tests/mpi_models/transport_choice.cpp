#include <halocline/mpi_models/transport_choice.hpp>

#include "support/helpers.hpp"

namespace halocline::test {
namespace {

Curve line(double beta, double tau = 0) { return {.segments = {{0, beta, tau}}}; }

TEST(TransportChoice, TakesTheCheaperAtEachSizeAndBetweenEachTwoSeats) {
  Machine machine;
  machine.links[Mechanism::window].one_way = line(0, 1);
  machine.links[Mechanism::shared].one_way = line(100);
  machine.links[Mechanism::cross_socket].one_way = line(300);
  const auto transport = [&](int socket, int bytes) {
    return choose_transport(machine, {.socket = 0}, {.socket = socket}, bytes).transport;
  };
  EXPECT_EQ(transport(0, 100), Transport::window);
  EXPECT_EQ(transport(0, 101), Transport::message);
  EXPECT_EQ(transport(1, 101), Transport::window);
  machine.links.erase(Mechanism::cross_socket);
  EXPECT_EQ(transport(1, 101), Transport::message);
}

TEST(TransportChoice, ComparesLikeWithLike) {
  Machine machine;
  machine.links[Mechanism::window] = {.one_way = line(1), .exchange = line(4)};
  machine.links[Mechanism::shared] = {.one_way = line(2)};
  EXPECT_EQ(choose_transport(machine, {}, {}, 8).transport, Transport::window);
  machine.links[Mechanism::shared].exchange = line(3);
  EXPECT_EQ(choose_transport(machine, {}, {}, 8).transport, Transport::message);
}

}  // namespace
}  // namespace halocline::test
