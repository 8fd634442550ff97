"""Cases, neighbours, forecasts and backtests. No I/O."""
