"""The results that a derivation may quote at each point of the course. A quoted result counts as one fact in a step."""

from typing import Any

MODEL = ("E[Y] = X beta", "Var(Y) = sigma^2 I", "E[eps eps'] = sigma^2 I")
HAT_MATRIX = ("e = (I - H) Y", "Y_hat = H Y", "H X = X", "H H = H")
GEOMETRY = (*HAT_MATRIX, "tr(H) = p + 1", "X'e = 0")
MEAN = (*MODEL, *GEOMETRY, "beta_hat = beta + W eps", "E[beta_hat] = beta")
COVARIANCE = (*MEAN, "Var(beta_hat) = sigma^2 (X'X)^-1")
RESIDUALS = (*COVARIANCE, "e = (I - H) eps", "E[e] = 0")
MOMENTS = (*RESIDUALS, "Var(e) = sigma^2 (I - H)")
INDEPENDENCE = (*MOMENTS, "Cov(beta_hat, e) = 0")

#: Two nested models. The reduced one has q columns, which lie in the column space of X.
NESTED: dict[str, Any] = {
    "fixed": {"X_red": "n x q"},
    "define": ["H_red = X_red (X_red'X_red)^-1 X_red'"],
    "short": ["D = H - H_red"],
    "given": ["H X_red = X_red"],
}
TWO_HATS = (*INDEPENDENCE, "H_red H_red = H_red", "H H_red = H_red", "tr(H_red) = q")

#: One new observation, for which the assumptions also hold.
NEW_ROW: dict[str, Any] = {
    "fixed": {"x_0": "p + 1 x 1"},
    "random": {"eps_0": "1 x 1"},
    "define": ["Y_hat_0 = x_0'beta_hat"],
    "short": ["mu_0 = x_0'beta", "h_0 = x_0'(X'X)^-1 x_0"],
    "given": [
        "Y_0 = x_0'beta + eps_0; E[eps_0] = 0  # A1",
        "Var(eps_0) = sigma^2  # A3",
        "Cov(eps_0, eps) = 0  # A4",
    ],
}
PREDICTION = (
    *INDEPENDENCE,
    *("E[Y_hat_0] = mu_0", "Var(Y_hat_0) = sigma^2 h_0", "Var(Y_0) = sigma^2"),
    "Var(Y_hat_0) = x_0'Var(beta_hat) x_0",
    *("Cov(eps_0, Y_hat_0) = 0", "Cov(eps_0, beta_hat) = 0", "Cov(Y_0, Y_hat_0) = 0"),
)
#: A second sample of responses, with the same X.
NEW_SURVEY: dict[str, Any] = {
    "random": {"eps_new": "n x 1"},
    "given": [
        "Y_new = X beta + eps_new; E[eps_new] = 0  # A1",
        "Var(eps_new) = sigma^2 I  # A3 and A4",
        "Cov(eps_new, eps) = 0  # A4",
    ],
}
TWO_SURVEYS = (
    *INDEPENDENCE,
    *("Var(Y_hat) = sigma^2 H", "Var(Y_new) = sigma^2 I"),
    *("Cov(eps_new, Y_hat) = 0", "Cov(eps_new, Y) = 0", "Cov(Y_new, Y_hat) = 0", "Cov(Y_new, Y) = 0"),
)

#: The two names of the residual standard error.
ESTIMATE_OF_SIGMA = ("s = sqrt(SSE / (n - p - 1))", "sigma_hat = s", "MSE = SSE / (n - p - 1)")
NEW_ROW_WITH_S: dict[str, Any] = NEW_ROW | {"short": [*NEW_ROW["short"], *ESTIMATE_OF_SIGMA]}
RESIDUAL_FORM = (*MOMENTS, "SSE = eps'(I - H) eps", "(I - H)(I - H) = I - H", "tr(I - H) = n - p - 1")
NORMAL_ESTIMATES = "beta_hat ~ N(beta, sigma^2 C)"
#: The first three results on sampling distributions.
DISTRIBUTIONS = (
    *INDEPENDENCE,
    NORMAL_ESTIMATES,
    "SSE / sigma^2 ~ chi2(n - p - 1)",
    "beta_hat and SSE are independent",
    "beta_hat and e are independent",
)
PIVOT = (*DISTRIBUTIONS, "(a'beta_hat - a'beta) / (s sqrt(a'C a)) ~ t(n - p - 1)")

#: Two nested models, and the null hypothesis that the reduced one holds. It drops r columns.
PARTIAL_F_TEST: dict[str, Any] = {
    "fixed": {"X_red": "n x q", "beta_red": "q x 1"},
    # SSE is defined here, and is not an abbreviation, because that makes its known forms much quicker to check.
    "define": ["H_red = X_red (X_red'X_red)^-1 X_red'", "SSE = e'e"],
    "short": ["D = H - H_red", "r = p + 1 - q", "SSE_red = Y'(I - H_red) Y", *ESTIMATE_OF_SIGMA],
    "given": ["H X_red = X_red", "X beta = X_red beta_red  # H0"],
}
EXTRA_SUM_OF_SQUARES = (
    *DISTRIBUTIONS,
    *("H_red H_red = H_red", "H H_red = H_red", "tr(H_red) = q", "H_red X_red = X_red"),
    *("D D = D", "D X_red = 0", "D X beta = 0", "SSE = Y'(I - H) Y", "SSE = eps'(I - H) eps", "Cov(D Y, e) = 0"),
)
PARTS_OF_F = (
    *EXTRA_SUM_OF_SQUARES,
    "(SSE_red - SSE) / sigma^2 ~ chi2(r)",
    "SSE_red - SSE and SSE are independent",
)
