// A small CUDA k-means with float atomics, traced. --drop-tail plants a common bug.
//
//   nvcc -arch=native -o kmeans example_cuda.cu
//   ./kmeans [--drop-tail] && kstep check points.csv trace.jsonl
//   kstep watch points.csv -- ./kmeans [--drop-tail]
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

#include "kstep_trace.h"

constexpr int kRows = 100051;
constexpr int kColumns = 2;
constexpr int kClusters = 8;
constexpr int kBlock = 256;
constexpr int kIterations = 100;

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
  std::exit(3);
}

template <typename T>
T* allocate(int count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return memory;
}

__global__ void assign(const float* points, const float* means, float* sums, int* sizes) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= kRows) return;
  const float* point = &points[row * kColumns];
  int nearest = 0;
  float least = INFINITY;
  for (int c = 0; c < kClusters; ++c) {
    float squared = 0;
    for (int j = 0; j < kColumns; ++j) {
      const float difference = point[j] - means[c * kColumns + j];
      squared += difference * difference;
    }
    if (squared < least) {
      least = squared;
      nearest = c;
    }
  }
  for (int j = 0; j < kColumns; ++j) atomicAdd(&sums[nearest * kColumns + j], point[j]);
  atomicAdd(&sizes[nearest], 1);
}

__global__ void update(float* means, const float* sums, const int* sizes) {
  const int at = threadIdx.x;
  if (sizes[at / kColumns] > 0) means[at] = sums[at] / sizes[at / kColumns];
}

// Blobs on a grid of 4 by 2, also written to points.csv.
std::vector<float> make_points() {
  std::FILE* file = std::fopen("points.csv", "w");
  if (file == nullptr) {
    std::perror("points.csv");
    std::exit(3);
  }
  std::vector<float> points(kRows * kColumns);
  std::mt19937 random(1);
  std::normal_distribution<float> noise;
  std::fprintf(file, "x,y\n");
  for (int row = 0; row < kRows; ++row) {
    const int blob = random() % kClusters;
    float* point = &points[row * kColumns];
    point[0] = 10.0F * (blob % 4) + noise(random);
    point[1] = 10.0F * (blob / 4) + noise(random);
    std::fprintf(file, "%.9g,%.9g\n", point[0], point[1]);
  }
  std::fclose(file);
  return points;
}

int main(int argc, char** argv) {
  const bool drop_tail = argc == 2 && std::strcmp(argv[1], "--drop-tail") == 0;
  if (argc > 1 && !drop_tail) {
    std::fprintf(stderr, "usage: %s [--drop-tail]\n", argv[0]);
    return 2;
  }
  float* points = allocate<float>(kRows * kColumns);
  float* means = allocate<float>(kClusters * kColumns);
  float* sums = allocate<float>(kClusters * kColumns);
  int* sizes = allocate<int>(kClusters);
  check(cudaMemcpy(points, make_points().data(), kRows * kColumns * sizeof(float), cudaMemcpyHostToDevice));
  check(cudaMemcpy(means, points, kClusters * kColumns * sizeof(float), cudaMemcpyDeviceToDevice));

  const int blocks = drop_tail ? kRows / kBlock : (kRows + kBlock - 1) / kBlock;
  std::printf("%d blocks of %d threads for %d rows\n", blocks, kBlock, kRows);
  kstep_trace trace = kstep_trace_open("trace.jsonl", kRows, kClusters, kColumns);
  kstep_trace_f32(&trace, means);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    check(cudaMemset(sums, 0, kClusters * kColumns * sizeof(float)));
    check(cudaMemset(sizes, 0, kClusters * sizeof(int)));
    assign<<<blocks, kBlock>>>(points, means, sums, sizes);
    update<<<1, kClusters * kColumns>>>(means, sums, sizes);
    check(cudaGetLastError());
    kstep_trace_f32(&trace, means);  // it waits for the kernels, and copies the means
  }
  return kstep_trace_close(&trace) == 0 ? 0 : 3;
}
