// Particles spread their charge over a periodic grid. Their nodes would change in every step, so
// there is no plan, and the bits do not depend on the particles' order.
#include "../support/device.hpp"

#include <algorithm>
#include <colorsched.hpp>
#include <vector>

constexpr int side = 16, n_nodes = side * side * side;
constexpr int n_particles = 20000, n_entries = 8 * n_particles;

struct particle {
  double at[3];
  double charge;
};

// The eight nodes around each particle, and their shares of its charge.
struct cloud {
  const int32_t *nodes;
  const double *shares;
};

static cloud spread(const std::vector<particle> &particles) {
  auto *nodes = host_zeros<int32_t>(n_entries);
  auto *shares = host_zeros<double>(n_entries);
  for (int i = 0; i < n_entries; i++) {
    shares[i] = particles[i / 8].charge;
    for (int axis = 0; axis < 3; axis++) {
      const double at = particles[i / 8].at[axis];
      const int line = static_cast<int>(at) + (i >> axis & 1);
      nodes[i] = side * nodes[i] + line % side;
      shares[i] *= 1 - fabs(at - line);
    }
  }
  return {nodes, shares};
}

static const double *deposit(const int32_t *nodes, const double *shares) {
  double *charge = device_zeros<double>(n_nodes);
  colorsched_sets sets = colorsched::fixed_sets(nodes, n_particles, 8, n_nodes);
  colorsched::scatter(sets, shares, charge);
  return to_host(charge, n_nodes);
}

// The reverse: each of a particle's corners gets the value of its node.
static const double *fetch(const int32_t *nodes, const double *field) {
  double *at_corners = device_zeros<double>(n_entries);
  colorsched_sets sets = colorsched::fixed_sets(nodes, n_particles, 8, n_nodes);
  CHECK(colorsched_fetch_rows(&sets, nullptr, field, at_corners, nullptr, &error));
  return to_host(at_corners, n_entries);
}

// In a kernel of one's own, where no node's charge may pass `largest`. NULL if one does.
static const double *deposit_bounded(const int32_t *nodes, const double *shares, double largest) {
  double *charge = device_zeros<double>(n_nodes);
  colorsched_bound bound;
  CHECK(colorsched_bound_create(device, largest, COLORSCHED_ANY_COUNT, &bound, &error));
  parallel_for(n_entries, [=] HOST_DEVICE(int i) {
    colorsched_bounded_add(&bound, &charge[nodes[i]], shares[i]); // in place of atomicAdd
  });
  colorsched_status status = colorsched_bound_status(&bound, nullptr, nullptr, nullptr); // waits
  colorsched_bound_destroy(&bound);
  return status == COLORSCHED_OK ? to_host(charge, n_nodes) : nullptr;
}

static double total_of(const double *shares) {
  double *total = device_zeros<double>(1);
  char *workspace = device_zeros<char>(COLORSCHED_REDUCE_BYTES);
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.device = device;
  CHECK(colorsched_reduce(&how, n_entries, shares, total, nullptr, workspace, nullptr, &error));
  return *to_host(total, 1);
}

struct results {
  const double *scattered;
  const double *bounded;
  double total;
};

static results run_and_check(const std::vector<particle> &particles) {
  const cloud host = spread(particles);
  const int32_t *nodes = to_device(host.nodes, n_entries);
  const double *shares = to_device(host.shares, n_entries);
  const results got{deposit(nodes, shares), deposit_bounded(nodes, shares, 64), total_of(shares)};
  if (!got.bounded)
    stop(__FILE__, __LINE__, "the bounded sum has failed");
  expect(!deposit_bounded(nodes, shares, 0.25), "a bound that is too low is reported");

  std::vector<double> serial(n_nodes), fetched(n_entries);
  for (int i = 0; i < n_entries; i++)
    serial[host.nodes[i]] += host.shares[i];
  for (int i = 0; i < n_entries; i++)
    fetched[i] = serial[host.nodes[i]];
  long double total = 0;
  for (const particle &one : particles)
    total += one.charge;
  expect(largest_difference(got.scattered, serial.data(), n_nodes) < 1e-13 &&
             largest_difference(got.bounded, serial.data(), n_nodes) < 1e-11,
         "both sums are the serial loop's, to rounding");
  expect(fabsl(got.total - total) < 1e-10, "the charge of %.3f is conserved", got.total);
  expect(same_bits(fetch(nodes, to_device(serial.data(), n_nodes)), fetched.data(),
                   n_entries * sizeof(double)),
         "each corner fetches its node's value");
  return got;
}

int main() {
  skip_without_device();
  std::vector<particle> particles(n_particles);
  for (particle &one : particles) {
    for (double &at : one.at)
      at = random_below(1000 * side) * 1e-3;
    one.charge = random_below(1000) * 1e-3;
  }
  const results first = run_and_check(particles);
  for (int i = 1; i < n_particles; i++)
    std::swap(particles[i], particles[random_below(i + 1)]);
  const results second = run_and_check(particles);

  const size_t bytes = n_nodes * sizeof(double);
  expect(same_bits(first.scattered, second.scattered, bytes) &&
             same_bits(first.bounded, second.bounded, bytes) && first.total == second.total,
         "after a shuffle, the scatter, the bounded sum and the total have the same bits");
  return finish();
}
