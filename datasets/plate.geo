// A 2 x 1 plate with two holes and a notch, in triangles that shrink toward the curved edges.
//   gmsh -2 -nt 1 plate.geo -format msh41 -o plate.msh
SetFactory("OpenCASCADE");

Rectangle(1) = {0, 0, 0, 2, 1};
Disk(2) = {0.5, 0.5, 0, 0.22};
Disk(3) = {1.55, 0.32, 0, 0.12};
Disk(4) = {1.15, 1, 0, 0.2};
BooleanDifference(5) = { Surface{1}; Delete; }{ Surface{2:4}; Delete; };
Physical Surface(1) = {5};

Mesh.MeshSizeMax = 0.05;
Mesh.MeshSizeFromCurvature = 40;
