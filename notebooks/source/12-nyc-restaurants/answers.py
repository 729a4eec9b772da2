"""Answers to the exercises of lecture 12."""

from scipy import stats


def wait_interval(level):
    return stats.t.interval(level, 162, loc=0.06796, scale=0.05311)


def f_from_variance_ratio(s_reduced, df_reduced, s_full, df_full):
    return 1 + df_reduced * ((s_reduced / s_full) ** 2 - 1) / (df_reduced - df_full)


RIGHT = {
    "published_wait_interval": [lambda: wait_interval(0.99), lambda: [-0.070, 0.206]],
    "f_from_printouts": [f_from_variance_ratio],
}

WRONG = {
    "published_wait_interval": [
        (lambda: wait_interval(0.95), "the 95% interval"),
        (lambda: wait_interval(0.98), "1% in each tail"),
        (lambda: [0.06796 - 2.576 * 0.05311, 0.06796 + 2.576 * 0.05311], "normal quantile"),
        (lambda: [0.06796 - 0.05311, 0.06796 + 0.05311], "one standard error"),
    ],
    "f_from_printouts": [
        (lambda s0, df0, s1, df1: (df0 * s0 - df1 * s1) / (df0 - df1) / s1, "s where s² belongs"),
        (lambda s0, df0, s1, df1: (df0 * s0**2 - df1 * s1**2) / s1**2, "number of predictors dropped"),
        (lambda s0, df0, s1, df1: (df0 * s0**2 - df1 * s1**2) / (df0 - df1) / s0**2, "reduced model's s²"),
        (lambda s0, df0, s1, df1: (s0**2 / s1**2 - 1) * df1 / (df0 - df1), "as if it were SSE"),
        (lambda s0, df0, s1, df1: s0**2 / s1**2, "two variance estimates"),
    ],
}
