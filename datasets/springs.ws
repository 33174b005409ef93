# A square of springs with both diagonals, and a tail. A line lists the nodes that one spring joins.
0 1
1 2
2 3
3 0
0 2
1 3
2 4
