# conda env create -f environment.yml && conda activate mle-course && mle-course demo
name: mle-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  # The large packages come from conda. Then pip adds the rest, and holds all of them to the
  # versions that pyproject.toml allows.
  - ipywidgets
  - jupyterlab
  - matplotlib-base
  - nbgrader>=0.9.5,<0.10
  - nbval
  - numpy>=2
  - scipy
  - sympy
  - pip
  - pip:
      - --editable .[site]
