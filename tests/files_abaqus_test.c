/* Abaqus and CalculiX decks as their users write them. */
#include "support/inputs.h"

#define TET "*Element,type=C3D4\n1,1,2,3,4\n"
#define BOLT "*Part,name=P\n" TET "*End Part\n"
#define PLACED(name) "*Instance,name=" name ",part=P\n*End Instance\n"
#define N9 "1,2,3,4,5,6,7,8,9,"
#define L9 "1 2 3 4 5 6 7 8 9"

static const readable readable_decks[] = {
    {"a.inp",
     "*Element,type=C3D4\n1,1,2,3,4\n*Element,type=S3\n2,1,2,3\n*Element,type=B31\n3,1,2\n"
     "*Element,type=s3\n4,2,3,4\n",
     "1:1 2 3 4", NULL},
    {"a.inp", TET "*Element,type=S3,elset=Skin\n2,1,2,3\n*Shell Section,elset=SKIN\n",
     "1:1 2 3 4|2:1 2 3", NULL},
    {"a.inp",
     TET "*Beam General Section,elset=\"A b\"\n*Element,type=B31\n2,1,2\n3,2,3\n4,3,4\n"
         "*Elset,elset=Even,generate\n2,2000000000,2\n*Elset,elset=\"a B\"\nEven,\n",
     "1:1 2 3 4|2:1 2|4:3 4", NULL},
    {"a.inp", TET "*Element,type=MASS,elset=M\n2,1\n*Element,type=MASS\n3,2\n*Mass,elset=M\n",
     "1:1 2 3 4|2:1", NULL},
    {"a.inp",
     "*Part,name=P\n" TET
     "*Element,type=S3,elset=S\n2,1,2,3\n*Membrane Section,elset=S\n*End Part\n"
     "*Part,name=Q\n" TET "*Element,type=S3,elset=S\n2,1,2,3\n*End Part\n" PLACED(
         "A") "*Instance,name=B,part=Q\n*End Instance\n",
     "A.1:A.1 A.2 A.3 A.4|A.2:A.1 A.2 A.3|B.1:B.1 B.2 B.3 B.4", NULL},
    {"a.inp", "*Element,type=CPS6\n1,1,2,3,4,5,6\n*Element,type=T2D3\n2,1,4,2\n3,2,9,3\n",
     "1:1 2 3 4 5 6|3:2 9 3", NULL},
    {"a.inp", "*Element,type=C3D8\n1,1,2,3,3,5,6,7,7\n*Element,type=S3\n2,5,6,7\n3,1,2,7\n",
     "1:1 2 3 3 5 6 7 7|3:1 2 7", NULL},
    {"a.inp", TET "*Tie,name=T\nA,B\n*Tie,name=U\n", "1:1 2 3 4",
     "a.inp:3: the ties of *TIE are not covered"},
    {"a.inp", "*Element,type=F3D4\n1,1,2,3,4\n*Element,type=S3\n2,1,2,3\n", "1:1 2 3 4|2:1 2 3",
     NULL},
    {"a.inp", "*Element,type=S3\n2,1,2,3\n*Element,type=F3D3\n1,1,2,4\n", "2:1 2 3|1:1 2 4", NULL},
    {"a.inp", "*Element,type=S3\n2,1,2,3\n*Element,type=GK3D4L\n1,1,2,3,4\n", "2:1 2 3|1:1 2 3 4",
     NULL},
    {"a.inp", "*Element,type=F3D4\n1,1,2,3,4\n*Element,type=F3D6\n2,1,2,3,4,5,6\n",
     "1:1 2 3 4|2:1 2 3 4 5 6", NULL},
    {"a.inp", "*Element,type=B31\n1,1,2,99\n2,2,3\n*Element,type=B32H\n3,3,4,5,99\n4,5,6,7\n",
     "1:1 2|2:2 3|3:3 4 5|4:5 6 7", NULL},
    {"a.inp",
     "*Element,type=PIPE31\n1,1,2,9\n*Element,type=B33\n2,2,3,9\n*Element,type=T3D3\n3,3,4,9\n",
     "1:1 2|2:2 3|3:3 4 9", NULL},
    {"a.inp", "*HEADING\nwritten by meshio v5.3.5\n*ELEMENT, TYPE=B33H\n1,1,2,3\n", "1:1 2 3",
     NULL},
    {"a.inp", "*User Element,type=U7,nodes=2\n*Element,type=u7\n1,1,2,\n2,2,3,\n3,3\n4\n",
     "1:1 2|2:2 3|3:3 4", NULL},
    {"a.inp", "*Element,type=C3D27\n1," N9 "\n" N9 N9 "\n2," N9 "\n" N9 "1,2,3\n",
     "1:" L9 " " L9 " " L9 "|2:" L9 " " L9 " 1 2 3", NULL},
    {"a.inp", "*Element,type=COH2D4P\n1,1,2,3,4,5,6,\n2,2,3,4,5,6,7,\n",
     "1:1 2 3 4 5 6|2:2 3 4 5 6 7", NULL},
    {"a.inp", "*Node\n1,0,0\n2,<L>,0\n*Element,type=T2D2\n1,1,2\n", "1:1 2",
     "a.inp:3: \"<L>\" is no number"},
    {"a.inp", BOLT "*Instance,name=A,part=P\n<gap>,0,0\n*End Instance\n", "A.1:A.1 A.2 A.3 A.4",
     "without coordinates"},
};

static const unreadable unreadable_decks[] = {
    {"a.inp", "*Element,type=U1\n1,1,2,\n2,2,3,\n3,3,4\n", "every line from element 1", 0},
    {"a.inp", "*Element,type=C3D27\n1," N9 N9 "1,2,3,\n2," N9 N9 "1,2,3\n", "at most 27", 0},
    {"a.inp", BOLT PLACED("A") "*Element,type=MASS\n1,B.1\n",
     "a.inp:8: no instance above is named B", 0},
    {"a.inp", BOLT PLACED("A") PLACED("a"), "a second instance", 0},
    {"a.inp", TET "*Equation\n2\nLeft,1,1.,2,1,-1.\n",
     "a.inp:4: the deck does not list the members", 0},
    {"a.inp", TET "*Nfill,nset=L\n*MPC\nTIE,L,1\n", "--no-ties", 0},
    {"a.inp", TET "*Equation\n2\n1,1,1.\n2\n", "a.inp:6: the equation does not have the terms", 0},
    {"a.inp", TET "*Nset,nset=L,generate\n1,2000000000\n*MPC\nTIE,L,1\n", "over 100 times the mesh",
     COLORSCHED_ERROR_LIMIT},
    {"a.inp", "4 1 0 0 0\n1 0. 0. 0.\n", "AVS UCD", 0},
    {"a.inp", "/PREP7\nET,1,185\n", "an ANSYS deck", COLORSCHED_ERROR_UNSUPPORTED},
    {"a.mtx", "1,1, 1,1, 2.5e3\n", "Abaqus writes", 0},
};

START_TEST(decks_give_their_elements) { assert_reads(&readable_decks[_i]); }
END_TEST

START_TEST(bad_decks_name_their_cause) { assert_refused(&unreadable_decks[_i]); }
END_TEST

START_TEST(connectors_join_instances) {
  const char *deck =
      BOLT PLACED("P-1") PLACED("\"P 2\"") "*Element,type=CONN3D2\n"
                                           "1, p-1.4, \"P 2\".1\n2, Assembly.P-1.2, 7\n";
  colorsched_input_options options = colorsched_input_options_defaults();
  colorsched_input *input = NULL;
  options.cells = COLORSCHED_CELLS_ALL;
  ASSERT_OK(colorsched_input_read(saved_text("a.inp", deck), &options, &input, &error));
  ck_assert_ptr_nonnull(strstr(listing_of(input), "|1:P-1.4 P 2.1|2:P-1.2 7"));
  ck_assert_str_eq(figures_of(input), "4 12 9 2");
  ck_assert_ptr_null(colorsched_input_warning(input, 0));
  colorsched_input_destroy(input);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("Abaqus decks", &tests);
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, decks_give_their_elements, 0, N_CASES(readable_decks));
  tcase_add_loop_test(tests, bad_decks_name_their_cause, 0, N_CASES(unreadable_decks));
  tcase_add_test(tests, connectors_join_instances);
  return suite;
}
