// Two rings, one inside the other.
#include <cmath>
#include <iostream>
#include <nnclust/nnclust.hpp>
#include <vector>

int main() try {
  std::vector<double> points;
  for (int i = 0; i < 400; ++i) {
    const double radius = 1 + i % 2;
    points.push_back(radius * std::cos(i * 0.0157));
    points.push_back(radius * std::sin(i * 0.0157));
  }
  const nnclust::MatrixView<double> X(points.data(), 400, 2);

  const nnclust::Labels labels = nnclust::jarvis_patrick(X, 10, 6);
  std::cout << nnclust::summarize(X, labels).size() << " clusters\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
