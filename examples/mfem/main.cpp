// MFEM's own integrators, assembled into its own SparseMatrix, and checked against its assembly.
#include "../support/example.h"

#include <colorsched.hpp>
#include <memory>
#include <mfem.hpp>
#include <vector>

namespace {

// What one of an element's dofs stands for.
struct share {
  int local;
  int dof;
  double weight;
};

// MFEM writes a dof of flipped sign as -1 - dof. With `parents`, a hanging dof stands for those
// that it hangs on, so an element lists more dofs than it has, and some twice.
std::vector<share> shares_of(const mfem::FiniteElementSpace &space, int element,
                             const mfem::SparseMatrix *parents) {
  mfem::Array<int> dofs;
  space.GetElementVDofs(element, dofs);
  std::vector<share> shares;
  for (int i = 0; i < dofs.Size(); i++) {
    int dof = dofs[i] < 0 ? -1 - dofs[i] : dofs[i];
    double sign = dofs[i] < 0 ? -1 : 1;
    for (int k = 0; k < (parents ? parents->RowSize(dof) : 1); k++)
      shares.push_back(
          parents ? share{i, parents->GetRowColumns(dof)[k], sign * parents->GetRowEntries(dof)[k]}
                  : share{i, dof, sign});
  }
  return shares;
}

struct elements {
  std::vector<int32_t> start{0};
  std::vector<int32_t> dofs;
  std::vector<double> matrices;
  std::vector<double> vectors;
  int n_weighted = 0;
};

// An integrator keeps its scratch in itself, so one thread runs them.
elements integrate(mfem::BilinearForm &a, mfem::LinearForm &b, const mfem::SparseMatrix *parents) {
  const mfem::FiniteElementSpace &space = *a.FESpace();
  elements all;
  mfem::DenseMatrix matrix;
  mfem::Vector vector;
  for (int e = 0; e < space.GetNE(); e++) {
    a.ComputeElementMatrix(e, matrix);
    (*b.GetDLFI())[0]->AssembleRHSElementVect(*space.GetFE(e), *space.GetElementTransformation(e),
                                              vector);
    const std::vector<share> shares = shares_of(space, e, parents);
    for (const share &row : shares) {
      all.dofs.push_back(row.dof);
      all.n_weighted += row.weight != 1;
      all.vectors.push_back(row.weight * vector(row.local));
      for (const share &column : shares)
        all.matrices.push_back(row.weight * column.weight * matrix(row.local, column.local));
    }
    all.start.push_back(static_cast<int32_t>(all.dofs.size()));
  }
  return all;
}

// The matrix keeps its pattern, whose rows MFEM does not sort.
void assemble(const elements &all, mfem::SparseMatrix &sparse, mfem::Vector &rhs) {
  const auto n_elements = static_cast<int64_t>(all.start.size()) - 1;
  colorsched_sets dofs = colorsched::mixed_sets(all.start, all.dofs, n_elements, sparse.Height());
  dofs.strict = 1; // or a flipped dof 0 that was missed would pass for padding
  colorsched_csr pattern = colorsched::csr(sparse.GetI(), sparse.GetJ(), sparse.Height());
  colorsched::matrix matrix(dofs, pattern);
  matrix.assemble({sparse.GetData(), rhs.GetData()}, {all.matrices, all.vectors});
}

// Returns how many of the elements' dofs were flipped or hanging. With `parents` the order of the
// sums is not MFEM's, which multiplies whole matrices.
int compare(const char *name, mfem::BilinearForm &a, mfem::LinearForm &b,
            const mfem::SparseMatrix &expected, const mfem::Vector &expected_rhs,
            const mfem::SparseMatrix *parents = nullptr) {
  mfem::SparseMatrix sparse(expected);
  mfem::Vector rhs(expected_rhs.Size());
  sparse = NAN;
  rhs = NAN;
  const elements all = integrate(a, b, parents);
  assemble(all, sparse, rhs);
  const int n = expected.NumNonZeroElems();
  if (parents)
    expect(largest_difference(sparse.GetData(), expected.GetData(), n) <
                   1e-13 * expected.MaxNorm() &&
               largest_difference(rhs.GetData(), expected_rhs.GetData(), rhs.Size()) <
                   1e-13 * expected_rhs.Normlinf(),
           "%s: %d values and the right-hand side are MFEM's, to rounding", name, n);
  else
    expect(same_bits(sparse.GetData(), expected.GetData(), n * sizeof(double)) &&
               same_bits(rhs.GetData(), expected_rhs.GetData(), rhs.Size() * sizeof(double)),
           "%s: %d values and the right-hand side have MFEM's bits", name, n);
  return all.n_weighted;
}

// MFEM would leave out the entries that happen to be 0.
void assemble_by_mfem(mfem::BilinearForm &a, mfem::LinearForm &b) {
  a.Assemble(0);
  a.Finalize(0);
  b.Assemble();
}

mfem::Mesh bent_cube(mfem::Element::Type type) {
  mfem::Mesh mesh = mfem::Mesh::MakeCartesian3D(4, 4, 4, type);
  mesh.Transform([](const mfem::Vector &from, mfem::Vector &to) {
    to = from;
    to(0) += 0.1 * sin(3 * from(1) + from(2));
  });
  return mesh;
}

void h1_with_hanging_nodes(mfem::VectorCoefficient &wind) {
  mfem::Mesh mesh = bent_cube(mfem::Element::HEXAHEDRON);
  mesh.EnsureNCMesh();
  for (int level = 0; level < 2; level++) {
    mfem::Array<int> marked;
    for (int e = level; e < mesh.GetNE(); e += 7)
      marked.Append(e);
    mesh.GeneralRefinement(marked);
  }
  mfem::H1_FECollection quadratics(2, 3);
  mfem::FiniteElementSpace space(&mesh, &quadratics);
  mfem::ConstantCoefficient one(1);
  mfem::BilinearForm a(&space);
  mfem::LinearForm b(&space);
  a.AddDomainIntegrator(new mfem::DiffusionIntegrator(one));
  a.AddDomainIntegrator(new mfem::ConvectionIntegrator(wind)); // so that a transpose would show
  b.AddDomainIntegrator(new mfem::DomainLFIntegrator(one));
  assemble_by_mfem(a, b);
  compare("H1, on all dofs", a, b, a.SpMat(), b);

  const mfem::SparseMatrix *parents = space.GetConformingProlongation();
  mfem::Vector true_rhs(parents->Width());
  parents->MultTranspose(b, true_rhs);
  std::unique_ptr<mfem::SparseMatrix> product(mfem::RAP(*parents, a.SpMat(), *parents));
  int n_hanging = compare("H1, on true dofs", a, b, *product, true_rhs, parents);
  expect(n_hanging > 0, "its elements list %d parents of hanging dofs", n_hanging);
}

void nedelec_with_signed_dofs(mfem::VectorCoefficient &current) {
  mfem::Mesh mesh = bent_cube(mfem::Element::TETRAHEDRON);
  mfem::ND_FECollection edges(1, 3);
  mfem::FiniteElementSpace space(&mesh, &edges);
  mfem::BilinearForm a(&space);
  mfem::LinearForm b(&space);
  a.AddDomainIntegrator(new mfem::CurlCurlIntegrator);
  a.AddDomainIntegrator(new mfem::VectorFEMassIntegrator);
  b.AddDomainIntegrator(new mfem::VectorFEDomainLFIntegrator(current));
  assemble_by_mfem(a, b);
  int n_flipped = compare("Nedelec", a, b, a.SpMat(), b);
  expect(n_flipped > 0, "its elements list %d flipped dofs", n_flipped);
}

} // namespace

int main() {
  mfem::VectorFunctionCoefficient swirl(3, [](const mfem::Vector &at, mfem::Vector &field) {
    for (int axis = 0; axis < 3; axis++)
      field(axis) = 1 + at((axis + 1) % 3);
  });
  h1_with_hanging_nodes(swirl);
  nedelec_with_signed_dofs(swirl);
  return finish();
}
