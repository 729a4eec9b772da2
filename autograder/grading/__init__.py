"""One submission and one problem set in, one result out. Start at `judge.Judge` and `result.Result`."""
