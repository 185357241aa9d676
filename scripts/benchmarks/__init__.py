"""One module for each family of benchmarks; `main` lists them and `harness` runs them."""
