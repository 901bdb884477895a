// Linear algebra, of which most functions are tiny.
#include <Eigen/Dense>

#include "part.h"

template <class Matrix>
Matrix Fill(Random& random) {
  const int size = Matrix::RowsAtCompileTime > 0 ? Matrix::RowsAtCompileTime
                                                 : 2 + random() % 20;
  Matrix matrix(size, size);
  for (auto& cell : matrix.reshaped()) cell = random() % 100 / 10.0 - 5;
  return matrix;
}
template <class Matrix>
uint64_t Solve(Random& random) {
  const Matrix a = Fill<Matrix>(random);
  if (random() % 2) return a.partialPivLu().solve(a.col(0)).norm() > 1;
  return Matrix(a * a.transpose()).ldlt().solve(a.col(1)).sum() > 0;
}
static Register cases{Solve<Eigen::MatrixXd>, Solve<Eigen::Matrix4f>};
