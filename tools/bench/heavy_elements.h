// Element code as heavy as real solvers have it, for both devices. Arrays are stored by component
// and corner, so that neighboring threads read neighboring addresses.
#ifndef BENCH_HEAVY_ELEMENTS_H
#define BENCH_HEAVY_ELEMENTS_H

#include "bench.h"
#include "colorsched/views.hpp"

#include <algorithm>
#include <cmath>

#ifdef __CUDACC__
#define BOTH __host__ __device__ __forceinline__
#else
#define BOTH inline __attribute__((always_inline))
#endif

// Calls `body(i)` for i below N, with each i a constant, so that arrays stay in registers.
template <int N, int I = 0, class Body> BOTH void unrolled(const Body &body) {
  if constexpr (I < N) {
    body(I);
    unrolled<N, I + 1>(body);
  }
}

struct vec3 {
  double x, y, z;

  BOTH double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  BOTH vec3 operator+(vec3 b) const { return {x + b.x, y + b.y, z + b.z}; }
  BOTH vec3 operator-(vec3 b) const { return {x - b.x, y - b.y, z - b.z}; }
  BOTH vec3 operator*(double s) const { return {x * s, y * s, z * s}; }
  BOTH double dot(vec3 b) const { return x * b.x + y * b.y + z * b.z; }
  BOTH vec3 cross(vec3 b) const {
    return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x};
  }
};

// A hexahedron's corners go round its bottom, and then round its top. Returns -1 or 1.
BOTH constexpr int side_of(int corner, int axis) {
  return (axis == 0 ? corner ^ corner >> 1 : corner >> axis) & 1 ? 1 : -1;
}

BOTH constexpr int corner_across(int corner, int axis) {
  return corner ^ (axis == 0 ? 1 : axis == 1 ? 3 : 4);
}

struct hex_mesh {
  int n_cells;
  int n_nodes;
  const int *corners;
  const double *xyz;

  BOTH int node(int cell, int corner) const { return corners[corner * n_cells + cell]; }
  BOTH vec3 at(const double *field, int node) const {
    return {field[node], field[n_nodes + node], field[2 * n_nodes + node]};
  }
};

// Explicit dynamics with one point per hexahedron: pressure, viscous stress from the mean strain
// rate, and viscous control of the four hourglass modes (Flanagan and Belytschko, 1981).
struct hex_forces {
  static constexpr int arity = 8, width = 3;
  hex_mesh mesh;
  const double *velocity;
  const double *pressure;

  BOTH int row(int cell, int corner) const { return mesh.node(cell, corner); }

  // The volume's derivative by a corner's position.
  BOTH static vec3 volume_gradient(const vec3 *at, int corner) {
    vec3 sum{};
    unrolled<3>([&](int axis) {
      int first = corner_across(corner, axis);
      int second = corner_across(corner, (axis + 1) % 3);
      vec3 opposite = at[corner_across(first, (axis + 1) % 3)];
      vec3 face = (at[first] + opposite).cross(at[second] + opposite);
      sum = axis ? sum + face : face;
    });
    return sum * (side_of(corner, 0) * side_of(corner, 1) * side_of(corner, 2) / 12.0);
  }

  template <class Add> BOTH void evaluate(int cell, Add &add) const {
    vec3 at[8];
    vec3 speed[8];
    vec3 slope[8];
    vec3 force[8];
    unrolled<8>([&](int c) {
      at[c] = mesh.at(mesh.xyz, mesh.node(cell, c));
      speed[c] = mesh.at(velocity, mesh.node(cell, c));
    });
    double volume = 0;
    vec3 rate[3] = {};
    unrolled<8>([&](int c) {
      slope[c] = volume_gradient(at, c);
      volume += slope[c].x * at[c].x;
      unrolled<3>([&](int axis) { rate[axis] = rate[axis] + slope[c] * speed[c][axis]; });
    });
    double per_volume = 1 / volume;
    double squeeze = pressure[cell];
    unrolled<8>([&](int c) {
      vec3 along{rate[0].dot(slope[c]), rate[1].dot(slope[c]), rate[2].dot(slope[c])};
      vec3 across = rate[0] * slope[c].x + rate[1] * slope[c].y + rate[2] * slope[c].z;
      force[c] = slope[c] * squeeze - (along + across) * per_volume;
    });
    double damping = 0.05 * cbrt(volume * volume);
    unrolled<4>([&](int mode) {
      auto sign = [&](int c) {
        return side_of(c, 0) * side_of(c, 1) * side_of(c, 2) * (mode < 3 ? side_of(c, mode) : 1);
      };
      vec3 warp{};
      vec3 swing{};
      double shape[8];
      unrolled<8>([&](int c) { warp = warp + at[c] * sign(c); });
      unrolled<8>([&](int c) {
        shape[c] = sign(c) - warp.dot(slope[c]) * per_volume;
        swing = swing + speed[c] * shape[c];
      });
      unrolled<8>([&](int c) { force[c] = force[c] - swing * damping * shape[c]; });
    });
    unrolled<8>([&](int c) {
      const vec3 total = force[c];
      unrolled<3>([&](int axis) { add(c, axis, total[axis]); });
    });
  }
};

// The trilinear shape functions at one of a hexahedron's 2x2x2 Gauss points.
struct hex_point {
  double value[8];
  vec3 gradient[8];
  double weight;

  BOTH hex_point(const vec3 *at, int point) {
    constexpr double offset = 0.28867513459481287; // 1 / sqrt(12)
    vec3 tangent[3] = {};
    unrolled<8>([&](int c) {
      auto near = [&](int axis) {
        return 0.5 + side_of(c, axis) * (side_of(point, axis) * offset);
      };
      value[c] = near(0) * near(1) * near(2);
      gradient[c] = {side_of(c, 0) * near(1) * near(2), side_of(c, 1) * near(0) * near(2),
                     side_of(c, 2) * near(0) * near(1)};
      unrolled<3>([&](int axis) { tangent[axis] = tangent[axis] + at[c] * gradient[c][axis]; });
    });
    vec3 normal[3];
    unrolled<3>([&](int a) { normal[a] = tangent[(a + 1) % 3].cross(tangent[(a + 2) % 3]); });
    double volume = tangent[0].dot(normal[0]);
    double per_volume = 1 / volume;
    weight = volume / 8;
    unrolled<8>([&](int c) {
      vec3 local = gradient[c];
      gradient[c] = (normal[0] * local.x + normal[1] * local.y + normal[2] * local.z) * per_volume;
    });
  }
};

// The matrix of diffusion and the load of a unit source.
struct hex_diffusion {
  double lower[8][8] = {};
  double load[8] = {};

  BOTH hex_diffusion(const hex_mesh &mesh, int cell) {
    vec3 at[8];
    unrolled<8>([&](int c) { at[c] = mesh.at(mesh.xyz, mesh.node(cell, c)); });
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int number = 0; number < 8; number++) {
      hex_point point(at, number);
      unrolled<8>([&](int r) {
        load[r] += point.weight * point.value[r];
        unrolled<8>([&](int c) {
          if (c <= r)
            lower[r][c] += (point.gradient[r] * point.weight).dot(point.gradient[c]);
        });
      });
    }
  }

  BOTH double entry(int r, int c) const { return lower[c <= r ? r : c][c <= r ? c : r]; }
};

// Rusanov's flux of the Euler equations across the edge between two cells. A state is density, two
// momenta and energy, side by side.
struct edge_flux {
  static constexpr int arity = 2, width = 4;
  int n_edges;
  const int *cells;
  const int *ends;
  const double *xy;
  const double *state;

  BOTH int row(int edge, int side) const { return cells[side * n_edges + edge]; }

  template <class Add> BOTH void evaluate(int edge, Add &add) const {
    constexpr double gamma = 1.4;
    struct alignas(16) pair {
      double first, second;
    };
    pair from = reinterpret_cast<const pair *>(xy)[ends[edge]];
    pair to = reinterpret_cast<const pair *>(xy)[ends[n_edges + edge]];
    double nx = to.second - from.second;
    double ny = from.first - to.first;
    double mean[4] = {};
    double jump[4] = {};
    double fastest = 0;
    unrolled<2>([&](int side) {
      const pair *halves = reinterpret_cast<const pair *>(state) + 2 * size_t(row(edge, side));
      pair low = halves[0];
      pair high = halves[1];
      double q[4] = {low.first, low.second, high.first, high.second};
      double per_mass = 1 / q[0];
      double p = (gamma - 1) * (q[3] - 0.5 * per_mass * (q[1] * q[1] + q[2] * q[2]));
      double flow = per_mass * (q[1] * nx + q[2] * ny);
      double push[4] = {0, p * nx, p * ny, p * flow};
      fastest = fmax(fastest, fabs(flow) + sqrt(gamma * p * per_mass * (nx * nx + ny * ny)));
      unrolled<4>([&](int w) {
        mean[w] += 0.5 * (flow * q[w] + push[w]);
        jump[w] += side ? q[w] : -q[w];
      });
    });
    unrolled<4>([&](int w) {
      double flux = mean[w] - 0.5 * fastest * jump[w];
      add(0, w, -flux);
      add(1, w, flux);
    });
  }
};

// An element as accumulate takes it.
template <class Element> struct accumulated {
  Element element;

  BOTH void operator()(int number,
                       colorsched::adder<double, Element::arity, Element::width> &add) const {
    element.evaluate(number, add);
  }
};

// The same for a matrix.
template <class Element> struct as_matrix_code {
  static constexpr int size = Element::nodes * Element::block;
  Element element;

  BOTH void
  operator()(int number,
             colorsched::matrix_adder<double, size, size, typename Element::team> &add) const {
    element.evaluate(number, add);
  }
};

struct diffusion_matrix {
  static constexpr int nodes = 8, block = 1;
  using team = colorsched::thread_team;
  hex_mesh mesh;

  template <class Add> BOTH void evaluate(int cell, Add &add) const {
    hex_diffusion element(mesh, cell);
    unrolled<8>([&](int r) {
      unrolled<8>([&](int c) { add(r, c, element.entry(r, c)); });
      add(r, element.load[r]);
    });
  }
};

// The arrays of hex_forces on the host, with the nodes shaken off the grid.
struct hex_fields {
  vector<int> corners;
  vector<double> xyz;
  vector<double> velocity;
  vector<double> pressure;

  explicit hex_fields(const cells &mesh)
      : corners(by_component(mesh.rows, 8)), xyz(by_component(mesh.xyz, 3)), velocity(xyz.size()),
        pressure(mesh.size()) {
    auto [low, high] = std::minmax_element(xyz.begin(), xyz.end());
    double shake = 0.01 * (*high - *low) / std::cbrt(mesh.size());
    for (size_t i = 0; i < xyz.size(); i++) {
      xyz[i] += shake * noise(2 * i);
      velocity[i] = noise(2 * i + 1) - 0.5;
    }
    for (size_t i = 0; i < pressure.size(); i++)
      pressure[i] = noise(~i);
  }

  hex_mesh mesh() const {
    return {static_cast<int>(pressure.size()), static_cast<int>(xyz.size() / 3), corners.data(),
            xyz.data()};
  }
  hex_forces forces() const { return {mesh(), velocity.data(), pressure.data()}; }
};

#endif
