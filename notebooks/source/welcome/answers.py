from mlrlib import load_nyc

RIGHT = {"mean_price": [lambda: sum(load_nyc().Price) / 168]}
WRONG = {"mean_price": [(lambda: sorted(load_nyc().Price)[84], "median")]}
