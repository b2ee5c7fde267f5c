// How the kstep program copes with huge inputs, failing writes, stalled pipes and signals.
#include <fcntl.h>
#include <fmt/format.h>

#include "engine/base/descriptor.h"
#include "tests/support/catch.h"
#include "tests/support/npy.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

// With a gigabyte of address space, and a limit on processor time that only a runaway would meet.
Ran run_capped(const Scratch& scratch, const std::string& making, const std::string& arguments) {
  return run_shell(
      scratch,
      fmt::format(
          "{}; ulimit -v 1000000; ulimit -t 60; MALLOC_ARENA_MAX=2 kstep {} --backend cpu --threads 2",
          making, arguments));
}

// Gzip members may follow one another, so a few megabytes are packed once and repeated to 4 GB.
std::string bomb(const std::string& head, const std::string& filling, const char* name) {
  return fmt::format(
      "({0}) | gzip >{2}; {1} | head -c 16000000 | gzip >part; for i in $(seq 250); do cat part; done >>{2}",
      head, filling, name);
}

TEST_CASE("a huge claim, a bomb, an endless line and a huge k are refused with their cause") {
  const std::string workspace = R"(echo '{"format":"kstep-workspace","version":1}')";
  const std::string deep = R"(head -c 900000 /dev/zero | tr '\0' '[' >a; tr '[' ']' <a >b)";
  const auto [making, arguments, cause] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {"true", "fit claim.npy -k 2", "cut short"},
      {"gzip claim.npy", "fit claim.npy.gz -k 2", "needs 64 GB"},
      {"echo 4000000000 1000 3 >in.txt; echo 1 2 3 >>in.txt", "fit in.txt", "kstep: "},
      {bomb("cat claim.npy", "cat /dev/zero", "in.gz"), "fit in.gz -k 2", "needs 64 GB"},
      {bomb("echo x,y", "yes 1,2", "in.gz"), "fit in.gz -k 2", "is free"},
      {bomb("echo x,y", "yes 1 | tr -d '\\n'", "in.gz"), "fit in.gz -k 2", "runs on for more than"},
      {bomb("echo x,y", "yes ''", "in.gz"), "fit in.gz -k 2", "no data"},
      {bomb("echo x,y", "yes '# note'", "in.gz"), "fit in.gz -k 2", "no data"},
      {bomb("printf 'PK\\3\\4'", "cat /dev/zero", "in.npz"), "fit in.npz -k 2", "is free"},
      {bomb(workspace, "yes ' ' | tr -d '\\n'", "in.kstep"), "render in.kstep -o a.png", "workspace"},
      {bomb(workspace, R"(yes '{"job":1}')", "in.kstep"), "render in.kstep -o a.png", "damaged"},
      {deep + R"(; (printf '{"means":'; cat a b; echo }) >in.json)", "fit blobs --init in.json",
       "too deeply"},
      {deep + R"(; (printf '{"means":'; cat a b; echo }) >in.jsonl)", "check blobs in.jsonl", "line 1"},
      {"true", "check blobs /dev/zero", "kstep: "},
      {"true", "fit /dev/zero -k 2", "not text"},
      {"true", "fit blobs --init /dev/zero", "kstep: "},
      {"true", "fit blobs -k 4000000000", "1 to 4096"},
      {"true", "fit blobs:n=5000,d=1000 -k 4000 --model gmm", "--covariance"},
      {"true", "fit blobs:n=300,d=900 -k 300 --stop never --max-iter 1000000 --save a.kstep",
       "limit on iterations"},
      {"true", "render blobs:n=300,d=900 -k 300 --stop never --max-iter 1000000 -o a.png",
       "limit on iterations"},
      {"true", "fit blobs:n=4e9", "needs 32 GB"},
  }));
  CAPTURE(making, arguments);
  const Scratch scratch;
  scratch.write("claim.npy", npy("'<f8'", "(4000000000, 2)", ""));
  const Ran ran = run_capped(scratch, making, arguments);
  CHECK(ran.status >= 2);
  CHECK(ran.status <= 3);
  CHECK_THAT(ran.err, Contains(cause));
  CHECK_THAT(ran.err, !Contains("ran out of memory"));
}

TEST_CASE("a write that fails leaves the old file whole, and nothing beside it") {
  const auto [option, name] = GENERATE(table<std::string, std::string>({{"--labels", "out.csv"},
                                                                        {"--scaled-out", "out.npy"},
                                                                        {"--model-out", "out.json"},
                                                                        {"--trace", "out.jsonl"},
                                                                        {"--save", "out.kstep"}}));
  CAPTURE(option);
  const Scratch scratch;
  scratch.write(name, "old");
  const Ran ran =
      run_shell(scratch, fmt::format("ulimit -f 1; kstep fit blobs -k 40 --backend cpu {} {}", option, name));
  CHECK(ran.status == 3);
  CHECK_THAT(ran.err, Contains("cannot write"));
  CHECK_THAT(ran.err, Contains("Free some space"));
  CHECK(scratch.read(name) == "old");
  CHECK(run_shell(scratch, "ls").out == name + "\n");
}

TEST_CASE("a link to a file that is not there yet is written through") {
  const Scratch scratch;
  const Ran ran = run_shell(scratch,
                            "mkdir a b; ln -s ../b/out.csv a/link.csv; printf '1\\n3\\n' | "
                            "kstep fit - -k 1 --labels a/link.csv && test -L a/link.csv");
  CHECK(ran.status == 0);
  CHECK(scratch.read("b/out.csv") == "row,cluster\n0,0\n1,0\n");
}

TEST_CASE("a full disk and a folder that cannot be written are named") {
  const Scratch scratch;
  CHECK_THAT(run_shell(scratch, "kstep fit blobs --labels /dev/full").err, Contains("No space left"));
  CHECK_THAT(run_shell(scratch, "kstep fit blobs >/dev/full").err, Contains("No space left"));
  CHECK_THAT(run_shell(scratch, "kstep fit blobs --labels /proc/labels.csv").err, Contains("is writable"));
}

TEST_CASE("a closed pipe is reported, and costs no output file") {
  const Scratch scratch;
  // The data comes only once the pipes' readers have gone.
  const Ran ran = run_shell(scratch,
                            "mkfifo in out err; (kstep fit in -k 1 --labels a.csv >out; echo $?) & : <out; "
                            "printf '1\\n?\\n3\\n' >in; wait;"
                            "(kstep fit in -k 1 --labels b.csv 2>err >/dev/null; echo $?) & : <err; printf "
                            "'1\\n?\\n3\\n' >in; wait");
  CHECK(ran.out == "3\n0\n");
  CHECK_THAT(ran.err, Contains("Broken pipe"));
  CHECK(scratch.read("a.csv") == "row,cluster\n0,0\n1,\n2,0\n");
  CHECK(scratch.read("b.csv") == scratch.read("a.csv"));
}

TEST_CASE("a signal during a save leaves the old workspace whole, and nothing beside it") {
  const std::string signal = GENERATE("INT", "TERM", "KILL");
  CAPTURE(signal);
  const Scratch scratch;
  scratch.write("out.kstep", "old");
  // It is stopped as soon as the new file has content, so the signal comes in mid-save on any machine. A file
  // with no name shows as FOLDER/#INODE.
  const Ran ran = run_shell(
      scratch,
      R"(is_saving() { for f in /proc/$!/fd/[3-9]; do [ -s $f ] && readlink $f | grep -q '/#\|part$' && return; done; }; )"
      "env --default-signal kstep fit blobs:n=60,d=30 -k 60 --stop never --max-iter 1500 --backend cpu "
      "--save out.kstep & "
      "until is_saving || ! kill -0 $!; do :; done; kill -STOP $!; kill -" +
          signal + " $!; kill -CONT $!; wait $!");
  CHECK(ran.status == (signal == "KILL" ? 137 : 130));
  CHECK(scratch.read("out.kstep") == "old");
  // A file system without nameless files keeps a killed run's part file until the next save.
  const Descriptor nameless(open(scratch.folder().c_str(), O_TMPFILE | O_WRONLY, 0600));
  if (signal == "KILL" && !nameless.is_open()) run_shell(scratch, "kstep fit blobs --save out.kstep");
  CHECK(run_shell(scratch, "ls").out == "out.kstep\n");
}

TEST_CASE("a signal ends the wait for a named pipe that has no writer") {
  const std::string signal = GENERATE("INT", "TERM");
  const std::string line = GENERATE("fit fifo -k 2", "fit - -k 2 <>fifo", "fit blobs --init fifo",
                                    "info fifo", "check blobs fifo", "check blobs trace.jsonl");
  CAPTURE(signal, line);
  const Scratch scratch;
  scratch.write("trace.jsonl", R"({"means": [[0, 0]], "labels": "fifo.npy"})"
                               "\n");
  const Ran ran = run_shell(scratch, fmt::format("mkfifo fifo fifo.npy; env --default-signal kstep {} & "
                                                 "until readlink /proc/$!/fd/[3-9] | grep -q /fifo || ! kill "
                                                 "-0 $!; do :; done; kill -{} $!; wait $!",
                                                 line, signal));
  CHECK(ran.status == 130);
}

TEST_CASE("a signal ends the wait for a named pipe that has no reader") {
  const std::string output =
      GENERATE("--model-out fifo.json", "--scaled-out fifo.json", "--trace fifo.json", "--save fifo.kstep");
  CAPTURE(output);
  const Scratch scratch;
  // The labels are written first, so the fit is over when the signal comes.
  const Ran ran =
      run_shell(scratch, "mkfifo fifo.json fifo.kstep; kstep fit blobs --labels first.csv " + output +
                             " & until [ -e first.csv ] || ! kill -0 $!; do :; done; kill $!; wait $!");
  CHECK(ran.status == 130);
}

// Its covariances are 100 × 1,000 × 1,000 numbers, nearly all of them zeros.
constexpr const char* kWideMixture =
    "fit blobs:n=200,d=1000 -k 100 --model gmm --covariance diag --init first --kmeans-iter 0 --max-iter 0 "
    "--backend cpu --threads 2 ";

TEST_CASE("a model that is larger than the memory is written all the same") {
  const std::string output =
      GENERATE("--json", "--model-out out.json", "--model-out out.txt", "--trace out.txt");
  CAPTURE(output);
  const Scratch scratch;
  const Ran ran = run_shell(
      scratch,
      fmt::format(
          "ln -s /dev/stdout out.json; ln -s /dev/stdout out.txt; ulimit -d 190000; kstep {}{} | wc -c",
          kWideMixture, output));
  CHECK(std::stod(ran.out) > 200e6);
}

TEST_CASE("a signal ends a long result, even if its reader has stopped") {
  const Scratch scratch;
  const Ran ran = run_shell(
      scratch, fmt::format("mkfifo fifo; kstep {}--json >fifo & exec 3<fifo; head -c 1 <&3; kill $!; wait $!",
                           kWideMixture));
  CHECK(ran.out == "{");
  CHECK(ran.status == 130);
}

}  // namespace
}  // namespace kstep::test
