"""The time of every public method of a fit, beside R and statsmodels."""
