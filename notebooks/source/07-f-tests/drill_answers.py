"""A second route to the key of each drill of lecture 7, from what the student is shown. See tests/shown.py."""

import numpy as np
import statsmodels.api as sm

from tests.shown import numbers_after, orthonormal_columns


def partial_f_from_printouts(shown):
    s_reduced, s_full = numbers_after("Residual standard error:", shown.text)
    df_reduced, df_full = (int(df) for df in numbers_after(r"Residual standard error: \S+ on", shown.text))
    # A data set with these two sums of squares, whose reduced model has only an intercept.
    r, n = df_reduced - df_full, df_reduced + 1
    columns = orthonormal_columns(n, r + 1)
    sse_reduced, sse = s_reduced**2 * df_reduced, s_full**2 * df_full
    y = np.sqrt(sse_reduced - sse) * columns[:, 0] + np.sqrt(sse) * columns[:, r]
    f, p_value, _ = sm.OLS(y, sm.add_constant(columns[:, :r])).fit().compare_f_test(sm.OLS(y, np.ones(n)).fit())
    (level,) = numbers_after("at the", shown.prompts[1])
    return [f, shown.option(2, "at least one" if p_value < level / 100 else "consistent with")]
