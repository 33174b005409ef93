# a comment
0 1 2
2 3 -1 # padded

9223372036854775807
