"""Writes scipy_cases.txt, which against_scipy.rs reads: python scipy_cases.py > scipy_cases.txt"""

import numpy as np
import scipy
from scipy import stats

rng = np.random.default_rng(1)
print(
    f"# SciPy {scipy.__version__}: test; method; x; y; statistic and p for two-sided, less, greater"
)
for case in range(240):
    test = ["mann-whitney", "signed-rank"][case % 2]
    method = ["exact", "asymptotic"][case // 2 % 2]
    m, n = rng.integers(1, 61, 2)
    n = m if test == "signed-rank" else n
    shift = rng.choice([0, 0.3, 1, 3])
    # SciPy's exact method ignores ties, so only asymptotic cases have them.
    scale = 1e6 if method == "exact" else rng.choice([2, 10, 1000])
    x, y = np.round(rng.normal(shift, 1, m) * scale), np.round(rng.normal(0, 1, n) * scale)
    results = []
    for alternative in ["two-sided", "less", "greater"]:
        if test == "mann-whitney":
            results += stats.mannwhitneyu(x, y, alternative=alternative, method=method)
        else:
            results += stats.wilcoxon(x, y, alternative=alternative, method=method, correction=True)
    if (test, method) == ("signed-rank", "exact"):
        # SciPy finds this test's upper tail by subtraction, which loses digits. Its lower tail of the
        # swapped samples is the same number.
        results[5] = stats.wilcoxon(y, x, alternative="less", method=method).pvalue
        results[1] = min(1.0, 2 * results[3], 2 * results[5])
    if np.isfinite(results).all():
        numbers = [" ".join(str(int(value)) for value in sample) for sample in (x, y)]
        print(test, method, *numbers, " ".join(repr(float(value)) for value in results), sep=";")
