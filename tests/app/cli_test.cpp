// The kstep program, as a script sees it.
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
  CHECK_THAT(ran.out, Contains(R"("inertia": 10.0)") && Contains(R"("skipped_rows": 1)") &&
                          !Contains("secret") && !Contains("timing"));
  CHECK_THAT(ran.err, Contains("Skipped 1 of 5 rows"));
  CHECK(run_shell(scratch, "cat secret.csv | kstep fit - --init rows:0,3 --json").out == ran.out);
  CHECK_THAT(run_shell(scratch, "kstep fit secret.csv -k 2 --timing --json").out,
             Contains("iterations_ms") && Contains("stop_test_ms"));
  CHECK_THAT(run_shell(scratch, "kstep fit secret.csv --init rows:0,3").out,
             Contains("Converged after 1 iteration") && Contains("Inertia 10.0"));
}

TEST_CASE("bench reports the shape that it timed, and refuses what it cannot time") {
  const Scratch scratch;
  const Ran ran =
      run_shell(scratch, "kstep bench blobs:n=500,d=3 -k 5 --model gmm --max-iter 3 --backend cpu --json");
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, Contains(R"("model":"gmm","rows":500,"d":3,"k":5,"backend":"cpu")") &&
                          Contains(R"("iterations":3,"iteration_ms":)"));
  CHECK_THAT(run_shell(scratch, "kstep bench sample:iris -k 3").out,
             Contains("k-means") && Contains("first 20"));
  for (const char* slip : {"--max-iter 0", "-k 5", "--stop never"})
    CHECK(run_shell(scratch, std::string("kstep bench ") + slip).status == 2);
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
  CHECK_THAT(run_shell(scratch, table).err, Contains("counts the rows") && Contains("dominates"));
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

TEST_CASE("a result that float32 may have blurred comes with a warning") {
  const Scratch scratch;
  scratch.write("far.csv", "x\n0\n1\n2\n3\n4\n1000000000\n1000000001\n");
  CHECK_THAT(run_shell(scratch, "kstep fit far.csv --init rows:0,5").err,
             Contains("Cluster 1") && Contains("--backend reference"));
  CHECK(run_shell(scratch, "kstep fit far.csv --init rows:0,5 --backend reference").err.empty());
}

TEST_CASE("model text holds weights, means and covariances, and starts EM again") {
  const Scratch scratch;
  scratch.write("in.txt", "4 1 2\n0 2\n100 104\n");
  run_shell(scratch, "kstep fit in.txt --init spaced --reg 0 --model-out m.txt");
  CHECK(scratch.read("m.txt") == "2 1\n0.5 0.5\n1 102\n1 4\n");
  CHECK_THAT(run_shell(scratch, "kstep fit in.txt --init m.txt --json").out,
             Contains(R"("model": "gmm")") && !Contains("assign"));
}

TEST_CASE("a mistake exits with 2, names its cause and writes nothing") {
  const auto [line, words] = GENERATE(table<std::string, std::string>({
      {"fit absent.csv -k 2", "absent.csv"},
      {"fit in.csv", "-k"},
      {"fit in.csv -k 5 --labels out.csv", "4 usable rows"},
      {"fit in.csv -k two", "'two'"},
      {"fit in.csv -k 2 --wat", "--wat"},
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
      {"render in.csv -o out.png --script slip.txt", "line 3"},
      {"render in.csv -o out.png --script late.txt", "line 2"},
  }));
  CAPTURE(line);
  const Scratch scratch;
  scratch.write("in.csv", kGapped);
  scratch.write("broken.json", R"({"means": [[1, 2], [3]]})");
  scratch.write("crossed.csv", "y,z\n0,0\n1,8\n");
  scratch.write("wide.csv", "1,2,3\n4,5,6\n");
  scratch.write("slip.txt", "step\n\nzoom\n");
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
  CHECK_THAT(run_shell(scratch, "kstep info in.csv").out,
             Contains("3 rows") && Contains("semicolon") && Contains("uses 2 rows"));
  CHECK_THAT(run_shell(scratch, "kstep info in.csv --json").out,
             Contains(R"("missing":1,"min":1.5,"max":4.5,"mean":3.0)"));
  CHECK_THAT(run_shell(scratch, "kstep sweep blobs -k 1..6 --json").out,
             Contains(R"("silhouette":null)") && Contains(R"("suggested_k": 4)"));
  CHECK_THAT(run_shell(scratch, "kstep sweep blobs:n=6000 -k 3..4").out,
             Contains("sample of about 5,000 rows"));
  CHECK_THAT(run_shell(scratch, "CUDA_VISIBLE_DEVICES= kstep doctor --json").out,
             Contains(R"("cuda": {"works":false)") && Contains(R"("opengl": {"works":true)"));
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
