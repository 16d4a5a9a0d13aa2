/* Loop kernels of the usual kinds, for benchmarks/loop_kernels.py, which compiles each on its own.

   KERNEL(name, n, calls) has matrices A to E, vectors w to z and, for n up to 200, cubes P and Q.
   The diagonal of C is large. Stencils take `steps` steps. */

#define FOR(i, from, to) for (int i = (from); i < (to); i++)
#define DOWN(i, from, to) for (int i = (from); i >= (to); i--)

KERNEL(gemm, 900, 1) {
  FOR(i, 0, n) {
    FOR(j, 0, n) C[i][j] *= beta;
    FOR(k, 0, n) FOR(j, 0, n) C[i][j] += alpha * A[i][k] * B[k][j];
  }
}

KERNEL(two_products, 600, 1) {
  FOR(i, 0, n) FOR(j, 0, n) {
    double sum = 0;
    FOR(k, 0, n) sum += alpha * A[i][k] * B[k][j];
    D[i][j] = sum;
  }
  FOR(i, 0, n) FOR(j, 0, n) {
    C[i][j] *= beta;
    FOR(k, 0, n) C[i][j] += D[i][k] * E[k][j];
  }
}

KERNEL(syrk, 900, 1) {
  FOR(i, 0, n) {
    FOR(j, 0, i + 1) C[i][j] *= beta;
    FOR(k, 0, n) FOR(j, 0, i + 1) C[i][j] += alpha * A[i][k] * A[j][k];
  }
}

KERNEL(symm, 700, 1) {
  FOR(i, 0, n) FOR(j, 0, n) {
    double sum = 0;
    FOR(k, 0, i) {
      C[k][j] += alpha * B[i][j] * A[i][k];
      sum += B[k][j] * A[i][k];
    }
    C[i][j] = beta * C[i][j] + alpha * B[i][j] * A[i][i] + alpha * sum;
  }
}

KERNEL(trmm, 900, 1) {
  FOR(i, 0, n) FOR(j, 0, n) {
    FOR(k, i + 1, n) C[i][j] += A[k][i] * C[k][j];
    C[i][j] *= alpha;
  }
}

KERNEL(lu, 1000, 1) {
  FOR(i, 0, n) {
    FOR(j, 0, i) {
      FOR(k, 0, j) C[i][j] -= C[i][k] * C[k][j];
      C[i][j] /= C[j][j];
    }
    FOR(j, i, n) FOR(k, 0, i) C[i][j] -= C[i][k] * C[k][j];
  }
}

KERNEL(cholesky, 1200, 1) {
  FOR(i, 0, n) {
    FOR(j, 0, i) {
      FOR(k, 0, j) C[i][j] -= C[i][k] * C[j][k];
      C[i][j] /= C[j][j];
    }
    FOR(k, 0, i) C[i][i] -= C[i][k] * C[i][k];
    C[i][i] = sqrt(C[i][i]);
  }
}

KERNEL(gram_schmidt, 600, 1) {
  FOR(k, 0, n) {
    double norm = 0;
    FOR(i, 0, n) norm += C[i][k] * C[i][k];
    D[k][k] = sqrt(norm);
    FOR(i, 0, n) E[i][k] = C[i][k] / D[k][k];
    FOR(j, k + 1, n) {
      D[k][j] = 0;
      FOR(i, 0, n) D[k][j] += E[i][k] * C[i][j];
      FOR(i, 0, n) C[i][j] -= E[i][k] * D[k][j];
    }
  }
}

KERNEL(covariance, 800, 1) {
  FOR(j, 0, n) {
    x[j] = 0;
    FOR(i, 0, n) x[j] += A[i][j];
    x[j] /= n;
  }
  FOR(i, 0, n) FOR(j, 0, n) A[i][j] -= x[j];
  FOR(i, 0, n) FOR(j, i, n) {
    C[i][j] = 0;
    FOR(k, 0, n) C[i][j] += A[k][i] * A[k][j];
    C[i][j] /= n - 1;
    C[j][i] = C[i][j];
  }
}

KERNEL(atax, 2000, 20) {
  FOR(i, 0, n) y[i] = 0;
  FOR(i, 0, n) {
    w[i] = 0;
    FOR(j, 0, n) w[i] += A[i][j] * x[j];
    FOR(j, 0, n) y[j] += A[i][j] * w[i];
  }
}

KERNEL(bicg, 2000, 20) {
  FOR(i, 0, n) y[i] = 0;
  FOR(i, 0, n) {
    z[i] = 0;
    FOR(j, 0, n) {
      y[j] += w[i] * A[i][j];
      z[i] += A[i][j] * x[j];
    }
  }
}

KERNEL(gemver, 2000, 5) {
  FOR(i, 0, n) FOR(j, 0, n) A[i][j] += w[i] * z[j] * 1e-3;
  FOR(i, 0, n) FOR(j, 0, n) x[i] += beta * A[j][i] * z[j];
  FOR(i, 0, n) FOR(j, 0, n) y[i] += alpha * A[i][j] * x[j];
}

KERNEL(trisolv, 2000, 40) {
  FOR(i, 0, n) {
    x[i] = y[i];
    FOR(j, 0, i) x[i] -= C[i][j] * x[j];
    x[i] /= C[i][i];
  }
}

KERNEL(doitgen, 160, 1) {
  FOR(r, 0, n) FOR(q, 0, n) {
    FOR(p, 0, n) {
      x[p] = 0;
      FOR(s, 0, n) x[p] += P[r][q][s] * A[s][p];
    }
    FOR(p, 0, n) P[r][q][p] = x[p];
  }
}

KERNEL(jacobi_1d, 2000, 100) {
  FOR(t, 0, 500) {
    FOR(i, 1, n - 1) y[i] = 0.33333 * (x[i - 1] + x[i] + x[i + 1]);
    FOR(i, 1, n - 1) x[i] = 0.33333 * (y[i - 1] + y[i] + y[i + 1]);
  }
}

KERNEL(jacobi_2d, 1300, 1) {
  FOR(t, 0, steps) {
    FOR(i, 1, n - 1) FOR(j, 1, n - 1) B[i][j] = 0.2 * (A[i][j] + A[i][j - 1] + A[i][j + 1] + A[i + 1][j] + A[i - 1][j]);
    FOR(i, 1, n - 1) FOR(j, 1, n - 1) A[i][j] = 0.2 * (B[i][j] + B[i][j - 1] + B[i][j + 1] + B[i + 1][j] + B[i - 1][j]);
  }
}

KERNEL(seidel_2d, 800, 1) {
  FOR(t, 0, steps) FOR(i, 1, n - 1) FOR(j, 1, n - 1)
    A[i][j] = (A[i - 1][j - 1] + A[i - 1][j] + A[i - 1][j + 1] + A[i][j - 1] + A[i][j] + A[i][j + 1] +
               A[i + 1][j - 1] + A[i + 1][j] + A[i + 1][j + 1]) / 9;
}

KERNEL(fdtd_2d, 1100, 1) {
  FOR(t, 0, steps) {
    FOR(j, 0, n) B[0][j] = x[t];
    FOR(i, 1, n) FOR(j, 0, n) B[i][j] -= 0.5 * (D[i][j] - D[i - 1][j]);
    FOR(i, 0, n) FOR(j, 1, n) A[i][j] -= 0.5 * (D[i][j] - D[i][j - 1]);
    FOR(i, 0, n - 1) FOR(j, 0, n - 1) D[i][j] -= 0.7 * (A[i][j + 1] - A[i][j] + B[i + 1][j] - B[i][j]);
  }
}

#define HEAT(X) (0.125 * (X[i + 1][j][k] - 2 * X[i][j][k] + X[i - 1][j][k]) + \
                 0.125 * (X[i][j + 1][k] - 2 * X[i][j][k] + X[i][j - 1][k]) + \
                 0.125 * (X[i][j][k + 1] - 2 * X[i][j][k] + X[i][j][k - 1]) + X[i][j][k])

KERNEL(heat_3d, 120, 1) {
  FOR(t, 0, steps) {
    FOR(i, 1, n - 1) FOR(j, 1, n - 1) FOR(k, 1, n - 1) Q[i][j][k] = HEAT(P);
    FOR(i, 1, n - 1) FOR(j, 1, n - 1) FOR(k, 1, n - 1) P[i][j][k] = HEAT(Q);
  }
}

KERNEL(adi, 600, 1) {
  FOR(t, 0, steps) {
    FOR(i, 1, n - 1) {
      B[0][i] = 1, D[i][0] = 0, E[i][0] = B[0][i];
      FOR(j, 1, n - 1) {
        D[i][j] = 0.4 / (1.8 - 0.4 * D[i][j - 1]);
        E[i][j] = (0.2 * A[j][i - 1] + 0.6 * A[j][i] + 0.2 * A[j][i + 1] + 0.4 * E[i][j - 1]) / (1.8 - 0.4 * D[i][j - 1]);
      }
      B[n - 1][i] = 1;
      DOWN(j, n - 2, 1) B[j][i] = D[i][j] * B[j + 1][i] + E[i][j];
    }
    FOR(i, 1, n - 1) {
      A[i][0] = 1, D[i][0] = 0, E[i][0] = A[i][0];
      FOR(j, 1, n - 1) {
        D[i][j] = 0.4 / (1.8 - 0.4 * D[i][j - 1]);
        E[i][j] = (0.2 * B[i - 1][j] + 0.6 * B[i][j] + 0.2 * B[i + 1][j] + 0.4 * E[i][j - 1]) / (1.8 - 0.4 * D[i][j - 1]);
      }
      A[i][n - 1] = 1;
      DOWN(j, n - 2, 1) A[i][j] = D[i][j] * A[i][j + 1] + E[i][j];
    }
  }
}

KERNEL(floyd_warshall, 600, 1) {
  FOR(k, 0, n) FOR(i, 0, n) FOR(j, 0, n)
    A[i][j] = A[i][j] < A[i][k] + A[k][j] ? A[i][j] : A[i][k] + A[k][j];
}

KERNEL(convolution, 1500, 5) {
  FOR(i, 0, n - 4) FOR(j, 0, n - 4) {
    double sum = 0;
    FOR(u, 0, 5) FOR(v, 0, 5) sum += A[i + u][j + v] * B[u][v];
    D[i][j] = sum;
  }
}
