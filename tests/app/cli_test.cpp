// The kstep program, as a script sees it.
#include <cmath>

#include "engine/formats/source.h"
#include "engine/results/model_file.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

constexpr const char* kGapped = "x,y\n0,0\n0,2\n?,1\n8,0\n8,4\n";

std::vector<double> values_in(const std::string& path) {
  Progress progress;
  const std::shared_ptr<const Table> table = read_table({path}, progress);
  std::vector<double> values;
  for (size_t column = 0; column < table->columns.size(); ++column) {
    values.resize(values.size() + table->rows);
    table->read({&column, 1}, 0, table->rows, &values[column * table->rows]);
  }
  return values;
}

TEST_CASE("fit prints its result as JSON, the same each time and without the file's name") {
  const Scratch scratch;
  scratch.write("secret.csv", kGapped);
  const Ran ran = run_shell(scratch, "kstep fit secret.csv --init rows:0,3 --json");
  CHECK(ran.status == 0);
  CHECK(parse_model_json(ran.out, "").model.means == std::vector<double>{0, 1, 8, 2});
  CHECK_THAT(ran.out, Contains(R"("inertia": 10.0)"));
  CHECK_THAT(ran.out, Contains(R"("skipped_rows": 1)"));
  CHECK_THAT(ran.out, !Contains("secret"));
  CHECK_THAT(ran.out, !Contains("timing"));
  CHECK_THAT(ran.err, Contains("Skipped 1 of 5 rows"));
  CHECK(run_shell(scratch, "cat secret.csv | kstep fit - --init rows:0,3 --json").out == ran.out);
  const std::string timed = run_shell(scratch, "kstep fit secret.csv -k 2 --timing --json").out;
  CHECK_THAT(timed, Contains("iterations_ms"));
  CHECK_THAT(timed, Contains("stop_test_ms"));
  const std::string text = run_shell(scratch, "kstep fit secret.csv --init rows:0,3").out;
  CHECK_THAT(text, Contains("Converged after 1 iteration"));
  CHECK_THAT(text, Contains("Inertia 10.0"));
}

TEST_CASE("bench reports the shape that it timed, and refuses what it cannot time") {
  const Scratch scratch;
  const Ran ran =
      run_shell(scratch, "kstep bench blobs:n=500,d=3 -k 5 --model gmm --max-iter 3 --backend cpu --json");
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, Contains(R"("model":"gmm","rows":500,"d":3,"k":5,"backend":"cpu")"));
  CHECK_THAT(ran.out, Contains(R"("iterations":3,"iteration_ms":)"));
  const std::string text = run_shell(scratch, "kstep bench sample:iris -k 3").out;
  CHECK_THAT(text, Contains("k-means"));
  CHECK_THAT(text, Contains("first 20"));
  for (const char* mistake : {"--max-iter 0", "-k 5", "--stop never"})
    CHECK(run_shell(scratch, std::string("kstep bench ") + mistake).status == 2);
}

TEST_CASE("labels keep the file's rows, with a blank for each that is skipped") {
  const Scratch scratch;
  scratch.write("in.csv", kGapped);
  run_shell(scratch,
            "f='kstep fit in.csv --init rows:0,3'; $f --labels a.csv; $f --labels a.npy; $f --model gmm "
            "--labels b.csv");
  CHECK(scratch.read("a.csv") == "row,cluster\n0,0\n1,0\n2,\n3,1\n4,1\n");
  CHECK(scratch.read("b.csv") == "row,cluster,probability\n0,0,1\n1,0,1\n2,,\n3,1,1\n4,1,1\n");
  CHECK(values_in(scratch.path("a.npy")) == std::vector<double>{0, 0, -1, 1, 1});
}

TEST_CASE("scaled data is written with names that a spreadsheet will not run") {
  const Scratch scratch;
  scratch.write("in.csv", "=SUM(A1),\"a, \"\"b\"\"\"\n1,10\n3,30\n5,50\n");
  run_shell(scratch,
            "for out in s.csv s.npy; do kstep fit in.csv -k 1 --scale minmax --scaled-out $out; done");
  CHECK(scratch.read("s.csv") == "\"'=SUM(A1)\",\"a, \"\"b\"\"\"\n0,0\n0.5,0.5\n1,1\n");
  CHECK(values_in(scratch.path("s.npy")) == std::vector<double>{0, 0.5, 1, 0, 0.5, 1});
}

TEST_CASE("scaled data whose names are numbers reads back") {
  const Scratch scratch;
  scratch.write("in.csv", "400,-1.5\n1,10\n3,30\n5,50\n");
  run_shell(scratch, "kstep fit in.csv --header yes -k 1 --scale minmax --scaled-out s.csv");
  CHECK(values_in(scratch.path("s.csv")) == std::vector<double>{0, 0.5, 1, 0, 0.5, 1});
}

TEST_CASE("info gives the standard deviation of values near the largest double") {
  const Scratch scratch;
  scratch.write("in.csv", "x\n1e308\n-1e308\n");
  const std::string json = run_shell(scratch, "kstep info in.csv --json").out;
  CHECK_THAT(json, Contains(R"("deviation":1e+308)"));
  CHECK_THAT(json, Contains(R"("mean":0.0)"));
}

TEST_CASE("a saved model labels new data with its own columns and scaling") {
  const Scratch scratch;
  scratch.write("old.csv", "a,b\n0,0\n0,10\n1,90\n1,100\n");
  // Scaled as the old data was, (1, 30) is nearer to the second mean. Unscaled, or scaled afresh, it is not.
  scratch.write("new.csv", "id,b,a\n7,30,1\n8,60,0\n9,31,90\n");
  const Ran ran = run_shell(scratch,
                            "kstep fit old.csv --init rows:0,3 --scale minmax --model-out m.json && "
                            "kstep fit new.csv --init m.json --max-iter 0 --labels out.csv");
  CHECK(ran.status == 0);
  CHECK(scratch.read("out.csv") == "row,cluster\n0,1\n1,0\n2,1\n");
}

TEST_CASE("a model's lists of numbers are read by the rules of JSON") {
  const auto means = [](const std::string& lists) {
    return parse_model_json(R"({"note": "\"[1,", "sizes": [7], "other": [1, null], "means": )" + lists + "}",
                            "")
        .model.means;
  };
  CHECK(means("[[1], [0]]") == std::vector<double>{1, 0});
  CHECK(means("[[ -1.5e1 ,\n2E-1\t], [1e-999, 3]]") == std::vector<double>{-15, 0.2, 0, 3});
  CHECK(!std::signbit(means("[[-0]]")[0]));
  CHECK(std::signbit(means("[[-0.0]]")[0]));
  for (const char* lists :
       {"[1, 2]", "[[1, 2], [3]]", "[[1], [2, 3]]", "[[1, null]]", "[[1, [2]]]", R"([[1, "]"]])"})
    CHECK_THROWS_WITH(means(lists), Contains("wrong shape"));
  for (const std::string bad : {"01", "1.", ".5", "+1", "inf", "1e", "1 2", ""})
    CHECK_THROWS_WITH(means("[[1,\n2],\n[3, " + bad + "]]"), Contains("line 3"));
  CHECK_THROWS_WITH(means("[[1, 1e999]]"), Contains("overflow"));
}

TEST_CASE("a wide model comes through a pipe whole, with its means in order") {
  const Scratch scratch;
  const Ran ran =
      run_shell(scratch, "kstep fit uniform:n=300,d=500 -k 300 --init first --max-iter 0 --json | cat");
  const Model model = parse_model_json(ran.out, "").model;
  REQUIRE(model.k() == 300);
  Progress progress;
  const size_t column = 499;
  std::vector<double> last(300);
  read_table({"uniform:n=300,d=500"}, progress)->read({&column, 1}, 0, last.size(), last.data());
  for (size_t c = 0; c < last.size(); ++c) REQUIRE(model.mean(c)[column] == Approx(last[c]).margin(1e-12));
}

TEST_CASE("a name that begins like the stand-in for a missing one is still matched") {
  const Scratch scratch;
  scratch.write("data.csv", "column height,column width\n100,1\n105,2\n");
  scratch.write("start.csv", "column width,column height\n1.5,102.5\n");
  Rig rig(scratch.path("data.csv") + " --max-iter 0 --backend cpu --init " + scratch.path("start.csv"));
  CHECK(rig.in_file_units(*rig.fit().first->model).means == std::vector<double>{102.5, 1.5});
}

TEST_CASE("messages about options quote them whole, and warn only of what has no effect") {
  const Scratch scratch;
  CHECK_THAT(run_shell(scratch, "kstep fit blobs --model gmm --stop kmeans:likelihood:0.1").err,
             Contains("'kmeans:likelihood:0.1'"));
  CHECK_THAT(run_shell(scratch, "kstep fit blobs --model-out -").err, Contains(".json"));
  CHECK_THAT(run_shell(scratch, "kstep fit blobs --covariance diag").err, Contains("no effect"));
  CHECK_THAT(run_shell(scratch, "kstep fit blobs --covariance diag --model gmm --break iteration:1").err,
             !Contains("no effect"));
}

TEST_CASE("a start's columns are matched to the data's by name, whatever their order and case") {
  const Scratch scratch;
  scratch.write("in.csv", kGapped);
  scratch.write("means.csv", "Y,X\n1,0\n2,8\n");
  scratch.write("turned.csv", "y,x\n0,7\n7,0\n");
  run_shell(scratch,
            "kstep fit in.csv --init means.csv --max-iter 0 --model-out m.json && "
            "kstep fit turned.csv --init m.json --columns 0,1 --max-iter 0 --labels out.csv");
  CHECK(parse_model_json(scratch.read("m.json"), "").model.means == std::vector<double>{0, 1, 8, 2});
  CHECK(scratch.read("out.csv") == "row,cluster\n0,1\n1,0\n");
}

TEST_CASE("a column that counts the rows is pointed out, and can be excluded") {
  const Scratch scratch;
  const std::string table =
      "(echo id,x; seq 1001 1100 | sed 's/.*\\(.\\)/&,\\1/; 7s/,.*/,NA/') | kstep fit - -k 2 --json ";
  CHECK_THAT(run_shell(scratch, table + "--scale standard").err, Contains("'id' counts the rows"));
  const Ran ran = run_shell(scratch, table + "--exclude ID | tr -d ' \\n'");
  CHECK_THAT(ran.out, Contains(R"("columns":["x"])"));
  CHECK_THAT(ran.err, !Contains("counts"));
  const std::string unscaled = run_shell(scratch, table).err;
  CHECK_THAT(unscaled, Contains("counts the rows"));
  CHECK_THAT(unscaled, Contains("dominates"));
  CHECK_THAT(run_shell(scratch, table + "--exclude id --exclude x").err, Contains("leaves no column"));
  CHECK_THAT(run_shell(scratch, table + "> m.json; " + table + "--init m.json --exclude x").err,
             Contains("needs column 'x'"));
  CHECK_THAT(run_shell(scratch, table + "--exclude z").err, Contains("no column 'z'"));
}

TEST_CASE("a saved model keeps the numbers of its clusters") {
  const Scratch scratch;
  scratch.write("in.csv", "x\n0\n9\n");
  const auto label_with = [&](const std::string& ids) {
    scratch.write("m.json", R"({"means": [[9], [0]], "ids": )" + ids + "}");
    return run_shell(scratch, "kstep fit in.csv --init m.json --max-iter 0 --labels out.csv");
  };
  CHECK(label_with("[2, 7]").status == 0);
  CHECK(scratch.read("out.csv") == "row,cluster\n0,7\n1,2\n");
  for (const char* ids : {"[7, 2]", "[2, 2]", "[-1, 2]", "[0, 1.5]", "[0, 1e9]", "[1]"})
    CHECK_THAT(label_with(ids).err, Contains("ids"));
}

TEST_CASE("a fit that float32 would blur takes double precision and says so, or else is told") {
  const Scratch scratch;
  scratch.write("far.csv", "x\n0\n1\n2\n3\n4\n1000000000\n1000000001\n");
  const std::string fit = "kstep fit far.csv --init rows:0,5";
  const Ran automatic = run_shell(scratch, fit);
  CHECK_THAT(automatic.err, Contains("double precision"));
  CHECK_THAT(automatic.out, Contains("Inertia 10.5"));
  CHECK_THAT(run_shell(scratch, fit + " --precision single").out, Contains("Cluster 1 is blurred"));
  CHECK(run_shell(scratch, fit + " --backend reference").err.empty());
}

TEST_CASE("model text holds weights, means and covariances, and starts EM again") {
  const Scratch scratch;
  scratch.write("in.txt", "4 1 2\n0 2\n100 104\n");
  run_shell(scratch, "kstep fit in.txt --init spaced --reg 0 --model-out m.txt");
  CHECK(scratch.read("m.txt") == "2 1\n0.5 0.5\n1 102\n1 4\n");
  const std::string json = run_shell(scratch, "kstep fit in.txt --init m.txt --json").out;
  CHECK_THAT(json, Contains(R"("model": "gmm")"));
  CHECK_THAT(json, !Contains("assign"));
}

TEST_CASE("covariances are k × d × d unless the compact form is asked for") {
  // One component, with variances 1 and 9 and no correlation. Standardised, both variances are 1.
  const auto [options, whole, shape, compact] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"full", "[[[1.0,0.0],[0.0,9.0]]]", "full", "[[[1.0,0.0],[0.0,9.0]]]"},
          {"diag", "[[[1.0,0.0],[0.0,9.0]]]", "diag", "[[1.0,9.0]]"},
          {"tied", "[[[1.0,0.0],[0.0,9.0]]]", "tied", "[[1.0,0.0],[0.0,9.0]]"},
          {"spherical", "[[[5.0,0.0],[0.0,5.0]]]", "spherical", "[5.0]"},
          {"spherical --scale standard", "[[[1.0,0.0],[0.0,9.0]]]", "diag", "[[1.0,9.0]]"},
      }));
  CAPTURE(options);
  const Scratch scratch;
  scratch.write("in.csv", "x,y\n-1,-3\n-1,3\n1,-3\n1,3\n");
  const auto json = [&](const std::string& rest) {
    return run_shell(scratch,
                     "kstep fit in.csv -k 1 --model gmm --reg 0 --max-iter 0 --backend reference --json "
                     "--covariance " +
                         rest + " | tr -d ' \\n'")
        .out;
  };
  const std::string usual = json(options);
  CHECK_THAT(usual, Contains(R"("covariances":)" + whole + ","));
  CHECK_THAT(usual, !Contains("covariance_shape"));
  CHECK_THAT(json(options + " --compact-covariances"),
             Contains(R"("covariance_shape":")" + shape + R"(","covariances":)" + compact + ","));
}

TEST_CASE("a compact model starts the same fit as a whole one") {
  const std::string kind = GENERATE("full", "diag", "spherical", "tied", "spherical --scale standard");
  CAPTURE(kind);
  const Scratch scratch;
  // With k = d, diagonals and a tied matrix have the same shape.
  const std::string fit = "kstep fit sample:iris -k 4 --model gmm --max-iter 3 --covariance " + kind;
  run_shell(scratch,
            fit + " --model-out whole.json; " + fit + " --model-out compact.json --compact-covariances");
  const Ran whole = run_shell(scratch, "kstep fit sample:iris --init whole.json --max-iter 2 --json");
  REQUIRE(whole.status == 0);
  CHECK(run_shell(scratch, "kstep fit sample:iris --init compact.json --max-iter 2 --json").out == whole.out);
}

TEST_CASE("a model may come through a pipe, and a table of means is told that it may not") {
  const Scratch scratch;
  CHECK(run_shell(scratch, "kstep fit blobs --json | kstep fit blobs --init /dev/stdin").status == 0);
  CHECK_THAT(run_shell(scratch, "echo 1,2 | kstep fit blobs --init /dev/stdin").err,
             Contains("must be a regular file"));
}

TEST_CASE("no output replaces an input or another output, by any name") {
  const auto [line, words] = GENERATE(table<std::string, std::string>({
      {"fit - -k 2 --labels data.csv <data.csv", "the data itself"},
      {"fit /dev/stdin -k 2 --scaled-out data.csv <data.csv", "the data itself"},
      {"fit data.csv -k 2 --trace \"$PWD/data.csv\"", "the data itself"},
      {"fit data.csv -k 2 --labels here/data.csv", "the data itself"},
      {"fit data.csv -k 2 --model-out soft.json", "the data itself"},
      {"fit soft.json -k 2 --labels data.csv", "the data itself"},
      {"fit data.csv -k 2 --save hard.kstep", "the data itself"},
      {"fit data.csv -k 2 --labels /dev/stdout >>data.csv", "the data itself"},
      {"fit blobs --init data.csv --scaled-out soft.json", "the start itself"},
      {"fit data.csv -k 2 --labels new.csv --scaled-out \"$PWD/new.csv\"", "two outputs"},
      {"fit data.csv -k 2 --labels new.csv --trace here/new.csv", "two outputs"},
      {"fit data.csv -k 2 --labels new.csv --model-out dangling.json", "two outputs"},
      {"fit data.csv -k 2 --trace ./new.kstep --save new.kstep", "two outputs"},
      {"check data.csv trace --fixture .", "the data itself"},
      {"check data.csv trace --fixture new/..", "the data itself"},
      {"check blobs trace --fixture new/..", "not an empty folder"},
  }));
  CAPTURE(line);
  const Scratch scratch;
  scratch.write("data.csv", kGapped);
  scratch.write("trace", "{\"means\": [[0, 0]]}\n{\"means\": [[7, 7]]}\n");
  const Ran before = run_shell(
      scratch,
      "ln -s data.csv soft.json; ln data.csv hard.kstep; ln -s . here; ln -s new.csv dangling.json; ls");
  const Ran ran = run_shell(scratch, "kstep " + line);
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, Contains(words));
  CHECK(scratch.read("data.csv") == kGapped);
  CHECK(run_shell(scratch, "ls").out == before.out);
}

TEST_CASE("two outputs may share the file that standard output and error go to") {
  const Scratch scratch;
  const Ran ran = run_shell(scratch, "kstep fit blobs --labels /dev/stdout --trace /dev/stderr 2>&1");
  CHECK_THAT(ran.out, Contains("row,cluster"));
  CHECK_THAT(ran.out, Contains("means"));
}

TEST_CASE("the settings that a message mentions leave the command line as flags") {
  const auto [line, flag] = GENERATE(table<std::string, std::string>({
      {"info typo.csv", "--missing"},
      {"info typo.csv --json",
       R"(declare it with --missing, or leave the column out with --columns.","min")"},
      {"info typo.csv --variable v --json", "Ignored the sheet or variable 'v'"},
      {"fit blobs --init typo.csv", "--missing"},
      {"check in.csv moved", "(--empty farthest)"},
      {"check in.csv moved --json", "(--empty farthest)"},
      {"check in.csv moved --empty keep --json", "use --empty farthest"},
      {"check in.csv moved --empty keep --fixture case >/dev/null; cat case/README.txt",
       "use --empty farthest"},
      {"check blobs moved", "--columns"},
  }));
  CAPTURE(line);
  const Scratch scratch;
  scratch.write("typo.csv", "x,y\n1,2\n3,4\n5,6o\n");
  scratch.write("in.csv", "x\n0\n2\n3\n10\n12\n");
  scratch.write("moved", "{\"means\": [0, 2, 100]}\n{\"means\": [0, 6.75, 12]}\n");
  const Ran ran = run_shell(scratch, "kstep " + line);
  const std::string printed = ran.out + ran.err;
  CHECK_THAT(printed, Contains(flag));
  CHECK_THAT(printed, !Contains("\x02"));
  CHECK_THAT(printed, !Contains("\\u0002"));
}

TEST_CASE("a mistake exits with 2, names its cause and writes nothing") {
  const auto [line, words] = GENERATE(table<std::string, std::string>({
      {"fit absent.csv -k 2", "absent.csv"},
      {"fit in.csv", "-k"},
      {"fit in.csv -k 5 --labels out.csv", "4 usable rows"},
      {"fit in.csv -k two", "'two'"},
      {"fit in.csv -k 2 --wat", "--wat"},
      {"bench in.csv -k 2 --stop never", "not expected: --stop never"},
      {"fit in.csv -k 3 --init rows:0,1", "2 clusters"},
      {"fit in.csv -k 2 --init kmeans+", "farthest"},
      {"fit in.csv -k 2 --stop shift", "shift:0.001"},
      {"fit in.csv -k 2 --labels in.csv", "the data itself"},
      {"fit in.csv -k 2 --labels out.csv --scaled-out out.csv", "two outputs"},
      {"fit in.csv --init wide.csv --labels wide.csv", "the start itself"},
      {"fit in.csv --init crossed.csv", "another place"},
      {"fit in.csv -k 2 --model-out m.xml", ".json"},
      {"fit in.csv --init broken.json", "wrong shape"},
      {"fit in.csv --init wide.csv", "3 columns"},
      {"sweep in.csv -k 2..9", "4 usable rows"},
      {"render in.csv -o out.bmp", ".png"},
      {"render in.csv -o out.png --size 10", "1920x1080"},
      {"render in.csv -o out.png --script typo.txt", "line 3"},
      {"render in.csv -o out.png --script late.txt", "line 2"},
  }));
  CAPTURE(line);
  const Scratch scratch;
  scratch.write("in.csv", kGapped);
  scratch.write("broken.json", R"({"means": [[1, 2], [3]]})");
  scratch.write("crossed.csv", "y,z\n0,0\n1,8\n");
  scratch.write("wide.csv", "1,2,3\n4,5,6\n");
  scratch.write("typo.txt", "step\n\nzoom\n");
  scratch.write("late.txt", "step\naxes x z\n");
  const Ran ran = run_shell(scratch, "kstep " + line);
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, Contains(words));
  CHECK(ran.out.empty());
  CHECK(scratch.read("in.csv") == kGapped);
  CHECK_THAT(run_shell(scratch, "ls").out, !Contains("out."));
}

TEST_CASE("what the machine cannot do exits with 3, and an older file stays whole") {
  const Scratch scratch;
  CHECK(run_shell(scratch, "CUDA_VISIBLE_DEVICES= kstep fit blobs --backend cuda").status == 3);
  scratch.write("labels.csv", "older");
  CHECK(run_shell(scratch, "trap '' XFSZ; ulimit -f 8; kstep fit blobs:n=9000 --labels labels.csv").status ==
        3);
  CHECK(run_shell(scratch, "cat labels.csv*").out == "older");
}

TEST_CASE("info, sweep and doctor report in text and in JSON") {
  const Scratch scratch;
  scratch.write("in.csv", "name;size\nant;1,5\nbee;\ncat;4,5\n");
  const std::string info = run_shell(scratch, "kstep info in.csv").out;
  CHECK_THAT(info, Contains("3 rows"));
  CHECK_THAT(info, Contains("semicolon"));
  CHECK_THAT(info, Contains("uses 2 rows"));
  CHECK_THAT(run_shell(scratch, "kstep info in.csv --json").out,
             Contains(R"("missing":1,"min":1.5,"max":4.5,"mean":3.0)"));
  const std::string sweep = run_shell(scratch, "kstep sweep blobs -k 1..6 --json").out;
  CHECK_THAT(sweep, Contains(R"("silhouette":null)"));
  CHECK_THAT(sweep, Contains(R"("suggested_k": 4)"));
  CHECK_THAT(run_shell(scratch, "kstep sweep blobs:n=6000 -k 3..4").out,
             Contains("sample of about 5,000 rows"));
  const std::string doctor = run_shell(scratch, "CUDA_VISIBLE_DEVICES= kstep doctor --json").out;
  CHECK_THAT(doctor, Contains(R"("cuda": {"works":false)"));
  CHECK_THAT(doctor, Contains(R"("opengl": {"works":true)"));
}

TEST_CASE("render needs no display, and --at and a script reach the same step") {
  const Scratch scratch;
  scratch.write("two.txt", "step 5\r\nback\r\n");
  const Ran ran = run_shell(scratch,
                            "unset DISPLAY; r='kstep render moons -k 4 --size 640x480'; "
                            "$r -o a.png --at 2 && $r -o b.png --script two.txt && $r -o c.png --at 1");
  CHECK(ran.status == 0);
  CHECK(scratch.read("a.png").substr(12, 12) == std::string("IHDR\0\0\x02\x80\0\0\x01\xE0", 12));
  CHECK((scratch.read("a.png") == scratch.read("b.png")));
  CHECK((scratch.read("a.png") != scratch.read("c.png")));
}

TEST_CASE("names in scripts that the embedded font lacks are drawn with the system's") {
  const Scratch scratch;
  scratch.write("one.csv", "x,Աբ\n0,1\n1,0\n2,2\n");  // Armenian
  scratch.write("two.csv", "x,Գդ\n0,1\n1,0\n2,2\n");
  REQUIRE(
      run_shell(scratch, "for f in one two; do kstep render $f.csv -o $f.png --size 320x240; done").status ==
      0);
  CHECK((scratch.read("one.png") != scratch.read("two.png")));
}

TEST_CASE("with no display, kstep draws the sample to a file and says where") {
  const Scratch scratch;
  const Ran ran = run_shell(scratch, "unset DISPLAY WAYLAND_DISPLAY QT_QPA_PLATFORM; kstep");
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, Contains("kstep.png"));
  CHECK(scratch.read("kstep.png").starts_with("\x89PNG"));
}

}  // namespace
}  // namespace kstep::test
