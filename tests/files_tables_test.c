/* Write sets and boxes as people type them and programs save them. */
#include "support/inputs.h"

#define CLEAN "0:0 1 12|1:12 3"
#define NAMED "7:0 1 12|9:12 3"

static const readable readable_files[] = {
    {"a.ws", "0 1 12\n12 3\n", CLEAN, NULL},
    {"no-extension", "# note\n\n  0   1\t12  # why\n \n12 3#", CLEAN, NULL},
    {"A.CSV", "0,1,12\r\n12,3\r\n", CLEAN, NULL},
    {"a.txt", "0, 1, 12\r12, 3\r", CLEAN, NULL},
    {"a.txt", "0,\t1,\t12\n12,\t3\n", CLEAN, NULL},
    {"a.tsv", "0\t1\t12\n12\t3\t\n\t\t\n", CLEAN, NULL},
    {"a.csv",
     "\xef\xbb\xbf"
     "0;1;12;\n12;3;;\n;;;\n",
     CLEAN, NULL},
    {"a.txt", "0 1 12;\n12 3;\n", CLEAN, NULL},
    {"a.txt", "0,1,12\n12;3\n", CLEAN, NULL},
    {"a.csv", "\"0\",\"1\",\" 12 \"\n\"12\",\"3\",\"\"\n\"# quoted, by Excel\",,\n", CLEAN, NULL},
    {"a.txt", "0.0 +1. 1.200000000000000000e+01\n120E-1 003\n", CLEAN, NULL},
    {"a.csv", "0,0;1,0;1,2E+01\n12,0;3,00\n", CLEAN, NULL},
    {"a.txt", "0 1 12 -1\n-1.0 12 -1e+00 3\n", CLEAN, NULL},
    {"a.csv", "0,1,12,NA\n12,,nan,3\n", CLEAN, NULL},
    {"a.csv", ",5,6\n,6,7\n", "0:5 6|1:6 7", NULL},
    {"a.csv", "sep=,\nTest mesh,,\n,,\nn1,n2,n3\n0,1,12\n12,3,\n", CLEAN, NULL},
    {"a.txt", "Element connectivity\n=====\n0 1 12\n12 3\n", CLEAN, NULL},
    {"a.txt", "2024 export of our mesh\n0 1 12\n12 3\n", CLEAN, NULL},
    {"a.csv", "cell1,cell2,cell3\n0,1,12\n12,3\n", CLEAN, NULL},
    {"a.csv", "i,j,k\n0,1,12\n12,3\n", CLEAN, NULL},
    {"a.csv", "element,n1,n2,n3\n7,0,1,12\n9,12,3,\n", NAMED, NULL},
    {"a.txt", "ID node_a node_b node_c\n7 0 1 12\n9 12 3\n", NAMED, NULL},
    {"a.tsv", "Element ID\tNode 1\tNode 2\tNode 3\n-\t-\t-\t-\n7\t0\t1\t12\n9\t12\t3\n", NAMED,
     NULL},
    {"a.csv", "n1,n2,n3,element\n0,1,12,7\n12,3,,9\n", NAMED, NULL},
    {"a.csv", "id,n1,n2,n3,Remarks\n7,0,1,12,looks fine\n9,12,3,,2\n", NAMED,
     "numbers in it are not read"},
    {"a.txt", "%element n1 n2 n3\n7 0 1 12\n9 12 3\n", NAMED, NULL},
    {"a.plt", "ZONE TWO\n0 1 12\n12 3\n", CLEAN, NULL},
    {"a.csv", "element,nodes\n7,0,1,12\n9,12,3\n", NAMED, NULL},
    {"a.csv", ",0,1,2\n7,0,1,12.0\n9,12,3,\n", NAMED, NULL},
    {"a.csv", "\"\",\"V1\",\"V2\",\"V3\"\n\"7\",0,1,12\n\"9\",12,3,NA\n", NAMED, NULL},
    {"a.tsv", "\t0\t1\t2\n7\t0\t1\t12\n9\t12\t3\t\n", NAMED, NULL},
    {"a.tsv", "\t0\t1\n\t1\t2\n", "0:0 1|1:1 2", NULL},
    {"a.csv", "#,n1,n2,n3\n7,0,1,12\n9,12,3\n", NAMED, NULL},
    {"a.csv", "\"#\";\"n1\";\"n2\";\"n3\"\n7;0;1;12\n9;12;3\n", NAMED, NULL},
    {"a.csv", "id,n1,n2,n3\n7,000,001,012\n9,012,003\n", NAMED, NULL},
    {"a.csv", "i,j\n0,1\n1,2\n", "0:0 1|1:1 2", NULL},
    {"a.csv", ",n1,n2,n3\n,0,1,12\n,12,3\n", CLEAN, NULL},
    {"a.txt", "# element n1 n2\n0 4 5\n", "0:4 5", NULL},
    {"a.csv", "n1,n2,n3,remarks\n0,1,12,inlet; left\n12,3,,wall\n", CLEAN, NULL},
    {"a.csv", "n1,n2,n3,remarks\n0,1,12,\n12,3,,wall, far #2\n", CLEAN, NULL},
    {"a.csv", "part;n1;n2;n3\nleft, upper arm;0;1;12\nleg;12;3\n", CLEAN, NULL},
    {"a.tsv", "n1\tn2\tn3\tnote\n0\t1\t12\ta, b; c\n12\t3\n", CLEAN, NULL},
    {"a.csv", "#,n1,n2,n3,note\n7,0,1,12,a; b\n9,12,3\n", NAMED, NULL},
    {"a.txt", "n1 n2 note\n5 6 far left wall 2\n6 7\n", "0:5 6|1:6 7", NULL},
    {"a.csv", "n1,note,n2,n3\n0,#4,1,12\n# n1, n2\n12,see #5,3\n", CLEAN, NULL},
    {"a.csv", "part,n1,n2,n3\n\"#1\",0,1,12\n# a, b\n\"#2\",12,3\n", CLEAN, NULL},
    {"a.csv", "three lower words\n0,1,12\n12,3\n", CLEAN, NULL},
    {"a.ws", "# Two\u00a0cells,\u00a0one\u00a0a\u00a0bar\n0 1\n1 2\n", "0:0 1|1:1 2", NULL},
    {"a.csv", "id,1,2,3\n7,0,1,12\n9,12,3\n", NAMED, NULL},
    {"a.txt", "(mm) (mm)\n0 1 12\n12 3\n", CLEAN, NULL},
    {"a.csv", "Exported,2024\nelement,n1,n2,n3\n7,0,1,12\n9,12,3\n", NAMED, NULL},
    {"a.txt", "Spring network\n5 6\n9 7\n", "0:5 6|1:9 7", NULL},
    {"a.txt", "Saved on 2024-05-01 12:00\n0 1 12\n12 3\n", CLEAN, NULL},
    {"a.txt", "# FromNodeId\tToNodeId\n5\t6\n", "0:5 6", NULL},
    {"a.txt", "# element 0\n5 6\n# element 1\n9 7\n", "0:5 6|1:9 7", NULL},
    {"a.txt", "Mesh: first try\n5 6\n9 7\n", "0:5 6|1:9 7", NULL},
    {"a.txt", "# 2 elements\n5 6\n9 7\n", "0:5 6|1:9 7", NULL},
    {"a.txt", "# elements, from Gmsh 4\n5 6\n9 7\n", "0:5 6|1:9 7", NULL},
    {"a.txt", "# element connectivity list\n0 1 12\n12 3\n", CLEAN, NULL},
    {"a.txt", "# rows per element\n0 1 12\n12 3\n", CLEAN, NULL},
    {"a.txt", "# columns: id n1 n2 n3\n7 0 1 12\n9 12 3\n", NAMED, NULL},
    {"a.csv", "No.,n1,n2,n3\n7,0,1,12\n9,12,3\n", NAMED, NULL},
    {"a.csv", "eid,n1,n2,n3\n7,0,1,12\n9,12,3\n", NAMED, NULL},
    {"a.csv", "elem_a,elem_b,elem_c\n0,1,12\n12,3\n", CLEAN, NULL},
    {"a.csv", "source,target\n5,6\n9,7\n", "0:5 6|1:9 7", NULL},
    {"a.csv", "id,from_node,to_node\n3,5,6\n4,9,7\n", "3:5 6|4:9 7", NULL},
    {"a.ws", "0 1 2\n2 3 0\n", "0:0 1 2|1:2 3 0", NULL},
    {"a.csv", "0;1;2\n1;2;3\n3;4;\n", "0:0 1 2|1:1 2 3|2:3 4", NULL},
    {"a.csv", "5,6,7.0\n6,8,\n", "0:5 6 7|1:6 8", NULL},
    {"a.txt", "5.000 6.000\n", "0:5 6", NULL},
    {"a.ws", "# a mesh\n0 1 2\n4 5 6\n", "0:0 1 2|1:4 5 6", NULL},
    {"a.ws", "0 1\n1 2\n2 0\n", "0:0 1|1:1 2|2:2 0", NULL},
    {"a.txt", "% sym unweighted\n% 2 3 3\n0 1 12\n% note\n12 3\n", CLEAN, NULL},
    {"a.ws", "9223372036854775807 0\n-1 -1\n5 5\n", "0:9223372036854775807 0|1:|2:5 5", NULL},
    {"a.ws", "1e+05 1e18\n", "0:100000 1000000000000000000", NULL},
    {"a.ws", "", "", "no elements"},
    {"a.ws", "# nothing\n", "", "no elements"},
    {"a.csv", "n1,n2\n", "", "no elements"},
};

static const unreadable unreadable_files[] = {
    {"a.ws", "0 1\n1 x\n", "a.ws:2: expected a row, found \"x\"", 0},
    {"a.ws", "0 1\nTotal 3 4\n", "a.ws:2: expected a row, found \"Total\"", 0},
    {"a.ws", "O 1 2\n1 2 3\n", "a.ws:1: expected a row, found \"O\"", 0},
    {"a.ws", "l 2\n4 5\n", "a.ws:1: words stand among numbers", 0},
    {"a.csv", "n1,n2,n3\nn/a,n/a,2\n4,5\n", "a.csv:2: expected a row, found \"n/a\"", 0},
    {"a.ws", "1x 2y\n1 2\n", "a.ws:1: expected a row, found \"1x\"", 0},
    {"a.ws", "1 2\r\n\r\n3 -2\r\n", "a.ws:3: row -2 is negative", 0},
    {"a.ws", "1 2.5\n", "not a whole number", 0},
    {"a.ws", "1 2\n3 \x1b[0m\n", "found \"\\x1b[0m\"", 0},
    {"a.ws", "9223372036854775808\n", "past the limit", COLORSCHED_ERROR_LIMIT},
    {"a.ws", "1e99999999999999999999\n", "past the limit", COLORSCHED_ERROR_LIMIT},
    {"a.csv", "1,1.23457E+11\n", "lost digits", 0},
    {"a.ws", "9.007199254740994000e+15\n", "lost digits", 0},
    {"a.csv", "1,2,3\n1,2,#N/A\n", "a.csv:2: expected a row, found \"#N/A\"", 0},
    {"a.csv", "1;1,234\n", "could group thousands", 0},
    {"a.csv", "\"1,234\",5\n", "could group thousands", 0},
    {"a.csv", "1 234;5\n", "not one number", 0},
    {"a.txt", "1,0 2,0\n", "decimal commas", 0},
    {"a.txt", "1,0\n2 3\n", "a.txt:2: lines differ in their separators", 0},
    {"a.csv", "tet,n1,n2\n0,1,2\n", "a.csv:1: column 1, \"tet\"", 0},
    {"a.csv", "n1,n2,material\n0,1,2\n", "column 3, \"material\"", 0},
    {"a.csv", "source,target,weight\n0,1,2\n", "a.csv:1: column 3, \"weight\"", 0},
    {"a.csv", "element,row\n0,1\n4,2\n", "both columns could hold rows", 0},
    {"a.txt", "\"V1\" \"V2\"\n\"1\" 4 5\n", "a.txt:2: the line has more cells", 0},
    {"a.csv", "tri,a,b,c\n4,0,1,2\n", "a.csv:1: column 1, \"tri\"", 0},
    {"a.txt", "e i j\n4 0 1\n", "a.txt:1: column 1, \"e\"", 0},
    {"a.txt", "element nodes\n1 5 6\n2 6 7\n", "a.txt:1: the line seems to name columns", 0},
    {"a.txt", "Element Node 1 Node 2\n8 5 6\n9 6 7\n", "a.txt:1: column 3", 0},
    {"a.txt", "\"a\" \"b\"\n\"1\" 4 5\n\"2\" 5 6\n", "more cells than the header", 0},
    {"a.txt", "   0  1\n0  5  6\n1  6  7\n", "--skip-lines 1 --columns 2-", 0},
    {"a.csv", "998\n1,000\n", "a.csv:2: \"1,000\" could be one number or two", 0},
    {"a.csv", "5,00, 6,00\n", "\"5,00\" could be one number or two", 0},
    {"a.tsv", "5\t6\n7\t12 050\n", "a.tsv:2: \"12 050\" could be one number or two", 0},
    {"a.csv", ",0,1\n,1,2\n", "a.csv:1: the line could be a header or data", 0},
    {"a.txt", "2 3 0\n1 5 6 7\n2 6 7 8\n", "could count the others", 0},
    {"a.csv", "element,nodes\n1,5\n1,6\n", "a.csv:3: element 1 is on the line above too", 0},
    {"a.csv", "10,11,inlet; left\n11,14\n", "a.csv:1: words stand among numbers", 0},
    {"a.txt", "10 11 far left wall\n11 14\n", "a.txt:1: words stand among numbers", 0},
    {"a.txt", "n1 n2 note\n5 6 wall\n6 7 8\n", "column 3, \"note\"", 0},
    {"a.csv", "n1,n2,note\n5,6,wall\n,,wall\n", "a.csv:3: the line has nothing", 0},
    {"a.csv", "part,n1,n2\n#1 bolt,5,6\n", "a.csv:2: the line could be a comment or data", 0},
    {"a.csv", "part,n1,n2\nx,4,5\n% wall,5,6\n", "a.csv:3: the line could be a comment or data", 0},
    {"a.txt", "Source target weight\n4 5 1\n", "a.txt:1: column 3", 0},
    {"a.csv", "n1,n2,note\n5,6,\"a\n7,8,b\"\n", "a.csv:2: a cell in quotes goes on past", 0},
    {"a.csv", "n1,n2,element_type\n5,6,2\n6,7,3\n", "column 3, \"element_type\"", 0},
    {"a.csv", "7;10;2.000\n", "could group thousands", 0},
    {"a.txt", "Dear reader,\nthis is a letter.\n", "found only text", 0},
};

START_TEST(saved_forms_read_alike) { assert_reads(&readable_files[_i]); }
END_TEST

START_TEST(ambiguous_and_bad_forms_name_their_cause) { assert_refused(&unreadable_files[_i]); }
END_TEST

static const struct {
  const char *columns;
  int skip_lines;
  const char *text;
  const char *result; /* the listing, or part of the error or warning */
} chosen[] = {
    {"1-2", 0, "10 11 0.5\n12 13 1\n", "0:10 11|1:12 13"},
    {"-2", 0, "source,target,weight\n10,11,1\n", "0:10 11"},
    {"2-", 0, ",0,1\n0,7,8\n1,8,\n2,9,4\n", "0:7 8|1:8|2:9 4"},
    {"4,2", 0, "My mesh\nid\tn1\tpart\tn2\n1\t7\tleft arm\t8\n2\t8\t\t9\n", "0:7 8|1:8 9"},
    {"3-4", 0, "tri steel 7 8\ntri iron 8 9\n", "0:7 8|1:8 9"},
    {"1-", 0, "element,n1\n5,7\n", "0:5 7"},
    {NULL, 1, "4 3\r10 11\r11 12\r12 13\r", "0:10 11|1:11 12|2:12 13"},
    {"2-", 1, "   0  1\n0  5  6\n1  6  7\n", "0:5 6|1:6 7"},
    {NULL, 1, "1 2 3\n*Element,type=T2D2\n1,5,6\n", "1:5 6"},
    {NULL, 2, "a\nb\n1 2\n3 x\n", "a.txt:4: expected a row"},
    {"3", 0, "1 2 3\n4 5\n", "a.txt:2: the line has nothing in the chosen"},
    {"1-2", 0, "a,b,note\n5,6,steel; hard\n6,7,x\n", "0:5 6|1:6 7"},
    {"1-2", 0, "5 6 steel, hard\n6 7 x; y\n", "0:5 6|1:6 7"},
    {"2-3", 0, "left arm,5,6\nleg,6,7\n", "0:5 6|1:6 7"},
    {"2-", 0, "element,0,1\n0,5,6\n", "0:5 6"},
    {"2-", 0, "tri,7,8\n0,5,6\n", "a.txt:1: the line has a word above a number"},
    {"1,5", 0, "5 6\n", "no line reaches column 5"},
    {"1", 0, "*Element,type=T2D2\n1,5,6\n", "only in a table"},
    {"0-2", 0, "", "list them from 1"},
    {"3-2", 0, "", "list them from 1"},
    {"1,", 0, "", "list them from 1"},
    {"-", 0, "", "list them from 1"},
    {"n1", 0, "", "list them from 1"},
    {NULL, -1, "", "`skip_lines`"},
};

START_TEST(the_user_chooses_lines_and_columns) {
  colorsched_input_options options = colorsched_input_options_defaults();
  colorsched_input *input = NULL;
  colorsched_error error;
  options.columns = chosen[_i].columns;
  options.skip_lines = chosen[_i].skip_lines;
  if (colorsched_input_read(saved_text("a.txt", chosen[_i].text), &options, &input, &error)) {
    ck_assert_msg(strstr(error.message, chosen[_i].result), "%s", error.message);
    return;
  }
  const char *warning = colorsched_input_warning(input, 0);
  if (warning)
    ck_assert_msg(strstr(warning, chosen[_i].result), "%s", warning);
  else
    ck_assert_str_eq(listing_of(input), chosen[_i].result);
  colorsched_input_destroy(input);
}
END_TEST

/* Each is refused, naming the line and an option, and that option gives the elements. */
static const struct {
  const char *text;
  const char *line;
  const char *option;
  colorsched_input_options settled;
  const char *listing;
} doubts[] = {
    {"0,1,2\n4,5,6\n5,6,1\n", ":1:", "--skip-lines 1", {.skip_lines = 1}, "0:4 5 6|1:5 6 1"},
    {"0 1 2\n0 1 2\n1 2 3\n", ":1:", "--skip-lines 1", {.skip_lines = 1}, "0:0 1 2|1:1 2 3"},
    {"Mesh\n0\t1\n4\t5.0\n1\t\n", ":2:", "--skip-lines", {.skip_lines = 2}, "0:4 5|1:1"},
    {"0,1\n4,5\n", ":1:", "--columns 1-", {.columns = "1-"}, "0:0 1|1:4 5"},
    {"4 3\n10 11\n11 12\n9 12\n",
     ":1:",
     "--skip-lines 1",
     {.skip_lines = 1},
     "0:10 11|1:11 12|2:9 12"},
    {"2\n4 5\n9 6\n", ":1:", "--skip-lines 1", {.skip_lines = 1}, "0:4 5|1:9 6"},
    {"Mesh 2\n4 5 6\n", ":1:", "--skip-lines", {.skip_lines = 1}, "0:4 5 6"},
    {"0,7,8\n1,8,9\n2,9,4\n", ":1:", "--columns 2-", {.columns = "2-"}, "0:7 8|1:8 9|2:9 4"},
    {"0,0,1\n1,1,2\n2,2,3\n", ":1:", "--columns 2-", {.columns = "2-"}, "0:0 1|1:1 2|2:2 3"},
    {"51 7\n52 9\n53 7\n54 8\n", ":1:", "--columns 2-", {.columns = "2-"}, "0:7|1:9|2:7|3:8"},
    {"2 7 8\n3 8 9 5\n2 9 4\n", ":1:", "--columns 2-", {.columns = "2-"}, "0:7 8|1:8 9 5|2:9 4"},
    {",Unnamed: 0,n1,n2\n0,0,5,6\n", ":1:", "--columns", {.columns = "3-"}, "0:5 6"},
    {",element,n1,n2\n0,9,5,6\n", ":1:", "--columns", {.columns = "3-"}, "0:5 6"},
    {"owner,neighbour\n4,5\n", ":1:", "--columns 1-", {.columns = "1-"}, "0:4 5"},
    {"# src dst cost\n4 5 1\n", ":1:", "--columns", {.columns = "1-2"}, "0:4 5"},
    {"V1,V2\n1,7\n2,9\n3,7\n", ":2:", "--columns 2-", {.columns = "2-"}, "0:7|1:9|2:7"},
    {",0,1\n0,0,7\n1,1,9\n2,2,7\n", ":2:", "--columns 3-", {.columns = "3-"}, "0:7|1:9|2:7"},
    {"# id owner\n10 7\n20 9\n30 7\n", ":2:", "--columns 2-", {.columns = "2-"}, "0:7|1:9|2:7"},
    {"1 2 5\n609 999 999\n",
     ":2:",
     "--padding 999",
     {.has_padding = 1, .padding = 999},
     "0:1 2 5|1:609"},
    {"# weighted edges: u v weight\n4 5 1\n", ":1:", "--columns", {.columns = "1-2"}, "0:4 5"},
    {"u v w\n4 5 1\n", ":1:", "--columns", {.columns = "1-2"}, "0:4 5"},
    {"# from to weight\n4 5 1\n", ":1:", "--columns", {.columns = "1-2"}, "0:4 5"},
    {"n1,n2\n4,5\n6,7,1\n", ":3:", "--columns", {.columns = "1-2"}, "0:4 5|1:6 7"},
    {"10 11 1.0\n12 13 2.0\n", ":1:", "--columns", {.columns = "1-2"}, "0:10 11|1:12 13"},
    {"1,0;10;11\n2,0;12;13\n", ":1:", "--columns", {.columns = "2-"}, "0:10 11|1:12 13"},
    {"1 2 5\n6 7 0\n9 0 0\n", ":2:", "--padding 0", {.has_padding = 1}, "0:1 2 5|1:6 7|2:9"},
    {"5 2 0\n2 7 0\n", ":1:", "--padding -1", {.has_padding = 1, .padding = -1}, "0:5 2 0|1:2 7 0"},
    {"n1,n2,n3\n0,2,5\n6,9999,9999\n",
     ":3:",
     "--padding 9999",
     {.has_padding = 1, .padding = 9999},
     "0:0 2 5|1:6"},
    {"5 2 -99\n", ":1:", "--padding -99", {.has_padding = 1, .padding = -99}, "0:5 2"},
};

START_TEST(a_doubt_names_the_option_that_settles_it) {
  const char *path = saved_text("a.txt", doubts[_i].text);
  colorsched_input *input = NULL;
  colorsched_error refusal;
  ck_assert_int_eq(colorsched_input_read(path, NULL, &input, &refusal), COLORSCHED_ERROR_INVALID);
  ck_assert_msg(strstr(refusal.message, doubts[_i].line) &&
                    strstr(refusal.message, doubts[_i].option),
                "%s", refusal.message);
  ASSERT_OK(colorsched_input_read(path, &doubts[_i].settled, &input, &error));
  ck_assert_str_eq(listing_of(input), doubts[_i].listing);
  ck_assert_ptr_null(colorsched_input_warning(input, 0));
  colorsched_input_destroy(input);
}
END_TEST

static colorsched_status read_boxes(const char *text, colorsched_input **input,
                                    colorsched_error *error) {
  static const int64_t grid[] = {10, 20};
  colorsched_sets boxes = colorsched_sets_patches_i32(0, 2, NULL, grid, 1);
  colorsched_input_options options = colorsched_input_options_defaults();
  options.boxes = &boxes;
  return colorsched_input_read(saved_text("centers.csv", text), &options, input, error);
}

static const char *const saved_centers[] = {"4 -1\n5 6\n",
                                            "x,y\n4,-1\n5,6\n",
                                            "Y [px],X [px]\n-1,4\n6,5\n",
                                            "y (px) x (px)\n-1 4\n6 5\n",
                                            "pos_y;pos_x\n-1;4\n6;5\n",
                                            "centerY,centerX,note\n-1,4,a;b\n6,5\n",
                                            "cy,cx\n-1,4\n6,5\n",
                                            "xpos,ypos\n4,-1\n5,6\n",
                                            "# columns: y x\n-1 4\n6 5\n",
                                            "i,j\n4,-1\n5,6\n",
                                            "Centers\nid;Y;X\n1;-1,0;4\n2;6;5\n",
                                            "# y x\n-1.0e+00 4\n6 5\n",
                                            ",0,1\n0,4,\u22121\n1,5,6\n",
                                            "x,y,weight\n4,-1,.5\n5,6,2\n"};

START_TEST(centers_become_boxes) {
  static const int32_t expected[] = {4, -1, 5, 6};
  colorsched_input *input = NULL;
  ASSERT_OK(read_boxes(saved_centers[_i], &input, &error));
  ck_assert_str_eq(colorsched_input_format(input), "boxes");
  ck_assert_str_eq(figures_of(input), "2 12 12 1");
  ck_assert_mem_eq(colorsched_input_sets(input)->indices, expected, sizeof expected);
  colorsched_input_destroy(input);
}
END_TEST

START_TEST(centers_must_fit_the_grid) {
  colorsched_input *input = NULL;
  ASSERT_FAILS(read_boxes("1 2\n1 2 3\n", &input, &error), COLORSCHED_ERROR_INVALID,
               "centers.csv:2: expected 2 coordinates");
  ASSERT_FAILS(read_boxes("x,y,z\n1,2,3\n", &input, &error), COLORSCHED_ERROR_INVALID, "found 3");
  ASSERT_FAILS(read_boxes("row,col\n1,2\n", &input, &error), COLORSCHED_ERROR_INVALID, "--columns");
  ASSERT_FAILS(read_boxes("# row column\n1 2\n", &input, &error), COLORSCHED_ERROR_INVALID,
               "order of the axes");
  ASSERT_FAILS(read_boxes("# ypos xpos\n1 2\n", &input, &error), COLORSCHED_ERROR_INVALID,
               "order of the axes");
  ASSERT_FAILS(read_boxes("j,i\n1,2\n", &input, &error), COLORSCHED_ERROR_INVALID,
               "order of the axes");
  ASSERT_FAILS(read_boxes("# given as y x\n1 2\n", &input, &error), COLORSCHED_ERROR_INVALID,
               "centers.csv:1: the line seems to name");
  ASSERT_FAILS(read_boxes("0,1\n5,2\n", &input, &error), COLORSCHED_ERROR_INVALID,
               "--skip-lines 1");
  ASSERT_FAILS(read_boxes("1 3000000000\n", &input, &error), COLORSCHED_ERROR_INVALID,
               "found 3000000000");
}
END_TEST

static colorsched_status read_coloring(colorsched_input *input, const char *text,
                                       colorsched_coloring *coloring, colorsched_error *error) {
  *coloring = colorsched_coloring_defaults();
  return colorsched_input_read_coloring(input, saved_text("c.csv", text), coloring, error);
}

static const char *const saved_colorings[] = {
    "element,color\n0,5\n1,6\n2,7\n",
    "2 7\n0 5\n1 6\n",
    "# color,element\n5.0,0.0\n6.0,1.0\n7.0,2.0\n",
    "\xef\xbb\xbfMy colors;;\r\n\"Colour\";Remarks;\"Element\"\r\n7;a, b "
    "c;2\r\n5;;0\r\n6;#N/A;1\r\n",
    "element\tid\tcolor\n0\tLeft part.1\t5\n1\t\t6\n2\tx\t7\n",
    "element,id,color,tile,step\n1,\"a \"\"b\"\", c;.1\",6,1,9\n0,Bolt#1.2,5,0,8\n2,x "
    "y;z,7,2,10\n"};

START_TEST(colorings_go_by_their_headers) {
  static const int32_t expected[] = {5, 6, 7, 0, 1, 2, 8, 9, 10};
  colorsched_input *input = input_at(saved_text("a.ws", "0\n0\n0\n"));
  colorsched_coloring coloring;
  ASSERT_OK(read_coloring(input, saved_colorings[_i], &coloring, &error));
  ck_assert_int_eq(coloring.n_elements, 3);
  ck_assert_mem_eq(coloring.color, expected, sizeof(int32_t[3]));
  if (strstr(saved_colorings[_i], "tile")) {
    ck_assert_mem_eq(coloring.tile, expected + 3, sizeof(int32_t[3]));
    ck_assert_mem_eq(coloring.step, expected + 6, sizeof(int32_t[3]));
  } else {
    ck_assert(!coloring.tile && !coloring.step);
  }
  colorsched_input_destroy(input);
}
END_TEST

static const char *const bad_colorings[][2] = {
    {"element,color\n0,5\n2,7\n", "c.csv: element 1 is missing"},
    {"element,color\n0,5\n1,6\n0,7\n", "c.csv:4: element 0 is listed twice"},
    {"element,color\n1,5\n2,6\n3,7\n", "count from 0"},
    {"element,color\n0,5\n1,\n2,7\n", "c.csv:3: expected a color, found nothing"},
    {"element,color\n0,-1\n", "found -1"},
    {"element,color,tile\n0,0,0\n", "\"step\" is missing"},
    {"element,color,color\n0,0,1\n", "c.csv:1: two columns have one name"},
    {"id,color\n0,0\n1,1\n2,2\n", "names the column \"element\""},
    {"row,value\n0,0\n1,1\n2,2\n", "names the column \"element\""},
    {"0,0,0\n", "names the column \"element\""},
    {"", "element 0 is missing"}};

START_TEST(bad_colorings_name_their_cause) {
  colorsched_input *input = input_at(saved_text("a.ws", "0\n0\n0\n"));
  colorsched_coloring coloring;
  ASSERT_FAILS(read_coloring(input, bad_colorings[_i][0], &coloring, &error),
               COLORSCHED_ERROR_INVALID, bad_colorings[_i][1]);
  colorsched_input_destroy(input);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("tables in files", &tests);
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, saved_forms_read_alike, 0, N_CASES(readable_files));
  tcase_add_loop_test(tests, ambiguous_and_bad_forms_name_their_cause, 0,
                      N_CASES(unreadable_files));
  tcase_add_loop_test(tests, the_user_chooses_lines_and_columns, 0, N_CASES(chosen));
  tcase_add_loop_test(tests, a_doubt_names_the_option_that_settles_it, 0, N_CASES(doubts));
  tcase_add_loop_test(tests, centers_become_boxes, 0, N_CASES(saved_centers));
  tcase_add_test(tests, centers_must_fit_the_grid);
  tcase_add_loop_test(tests, colorings_go_by_their_headers, 0, N_CASES(saved_colorings));
  tcase_add_loop_test(tests, bad_colorings_name_their_cause, 0, N_CASES(bad_colorings));
  return suite;
}
