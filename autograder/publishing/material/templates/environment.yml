name: mle-student
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
{% for package in conda %}
  - {{ package }}
{% endfor %}
{% if pip %}
  - pip
  - pip:
{% for package in pip %}
      - {{ package | tojson }}
{% endfor %}
{% endif %}
