// Reading and writing pipes, gzip streams and atomic files.
#include "engine/base/files.h"

#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <filesystem>
#include <future>
#include <thread>

#include "engine/base/errors.h"
#include "tests/formats/reading.h"
#include "tests/support/catch.h"

namespace kstep::test {
namespace {

std::string make_fifo(const Scratch& scratch) {
  REQUIRE(mkfifo(scratch.path("fifo").c_str(), 0600) == 0);
  return scratch.path("fifo");
}

std::string gzipped(const std::string& text) {
  const Scratch scratch;
  gzFile file = gzopen(scratch.path("gz").c_str(), "wb");
  gzputs(file, text.c_str());
  gzclose(file);
  return scratch.read("gz");
}

// Waits for a reader, and lets it take each byte before the next is written.
void write_byte_by_byte(const std::string& fifo, const std::string& bytes) {
  const Descriptor pipe = Descriptor::open_to_write(fifo, nullptr);
  for (const char& byte : bytes) {
    pipe.write_all({&byte, 1}, nullptr);
    for (int unread = 1; unread > 0; std::this_thread::yield()) ioctl(pipe.number(), FIONREAD, &unread);
  }
}

TEST_CASE("a read of a named pipe can be cancelled, with no writer or with a silent one") {
  const bool has_writer = GENERATE(false, true);
  const Scratch scratch;
  const std::string fifo = make_fifo(scratch);
  Progress progress;
  auto reading = std::async(std::launch::async, [&] { read_table({fifo}, progress); });
  const Descriptor writer = has_writer ? Descriptor::open_to_write(fifo, nullptr) : Descriptor();
  while (progress.state().task.empty()) std::this_thread::yield();
  progress.cancel();
  CHECK_THROWS_AS(reading.get(), Cancelled);
  CHECK_THROWS_AS(read_text_file(fifo, 100, &progress), Cancelled);
  const Progress part(&progress);
  CHECK_THROWS_AS(read_file(fifo, 100, &part), Cancelled);
}

TEST_CASE("a named pipe is read whole when its writer comes later and writes slowly") {
  const std::string bytes = GENERATE(as<std::string>(), "x\n1\n2\n", gzipped("x\n1\n") + gzipped("2\n"));
  const Scratch scratch;
  const std::string fifo = make_fifo(scratch);
  {
    const std::jthread writer(write_byte_by_byte, fifo, bytes);
    CHECK(chosen(open({fifo})) == "x: 1 2");
  }
  const std::jthread writer(write_byte_by_byte, fifo, bytes);
  CHECK(read_file(fifo, 100) == bytes);
}

TEST_CASE("a write to a named pipe can be cancelled, with no reader or with one that has stopped") {
  const Scratch scratch;
  const std::string fifo = make_fifo(scratch);
  Progress progress;
  progress.cancel();
  CHECK_THROWS_AS(write_file(fifo, "x", &progress), Cancelled);
  const Descriptor reader = Descriptor::open_to_read(fifo);
  CHECK_THROWS_AS(write_file(fifo, std::string(1 << 22, 'x'), &progress), Cancelled);
}

TEST_CASE("a named pipe takes more than it can hold at once") {
  const Scratch scratch;
  const std::string fifo = make_fifo(scratch);
  const std::jthread writer([&] { write_file(fifo, std::string(1 << 22, 'x')); });
  CHECK(read_file(fifo, 1 << 23).size() == 1 << 22);
}

TEST_CASE("a caller that must not wait can refuse a pipe or a device") {
  const Scratch scratch;
  CHECK_THROWS_WITH(require_regular_file(make_fifo(scratch), "a lesson"), Contains("a lesson must be"));
  CHECK_THROWS_AS(require_regular_file("/dev/zero", "a lesson"), InputError);
  CHECK_NOTHROW(require_regular_file(scratch.write("plain", ""), "a lesson"));
}

TEST_CASE("padding after gzip data is ignored, and a cut or a wrong checksum is not") {
  std::string bytes = gzipped("x\n1\n");
  CHECK(chosen(from(bytes + std::string(100, '\0'))) == "x: 1");
  for (size_t length = 2; length < bytes.size(); ++length)
    CHECK_THROWS_WITH(from(bytes.substr(0, length)), Contains("cut short or damaged"));
  bytes[bytes.size() - 8] ^= 1;
  CHECK_THROWS_WITH(from(bytes), Contains("cut short or damaged"));
}

TEST_CASE("a file is replaced only on commit, and keeps its permissions") {
  namespace fs = std::filesystem;
  const Scratch scratch;
  const std::string name(250, 'n');  // near the longest that a file system allows
  const std::string path = scratch.write(name, "old");
  fs::permissions(path, fs::perms::owner_all);
  OutputFile(path).write(std::string(1 << 20, 'x'));
  CHECK(scratch.read(name) == "old");
  write_file(path, "new");
  CHECK(scratch.read(name) == "new");
  CHECK(fs::status(path).permissions() == fs::perms::owner_all);
  CHECK(std::distance(fs::directory_iterator(scratch.folder()), {}) == 1);
  CHECK_THROWS_AS(require_writable(path + name), InputError);
}

TEST_CASE("a write removes the part files of dead writers, and no other file") {
  const Scratch scratch;
  // Linux has no PID above 2^22 = 4194304.
  const std::string abandoned = scratch.write("out.4194305-0.part", "");
  const std::vector<std::string> kept = {
      scratch.write("out.4194305-1.part", ""), scratch.write(fmt::format("out.{}-999999.part", getpid()), ""),
      scratch.write("other.4194305-0.part", ""), scratch.write("out.4194305-0.part.csv", ""),
      scratch.write("out.part", "")};
  const Descriptor locked = Descriptor::open_to_read(kept[0]);  // as by a writer in another container
  REQUIRE(flock(locked.number(), LOCK_EX) == 0);
  scratch.write("out", "whole");
  CHECK_FALSE(std::filesystem::exists(abandoned));
  for (const std::string& path : kept) {
    CAPTURE(path);
    CHECK(std::filesystem::exists(path));
  }
}

}  // namespace
}  // namespace kstep::test
