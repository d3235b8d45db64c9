site_name: nx_competition
theme: readthedocs
strict: true
exclude_docs: "*.py"
validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn
nav:
  - Start: index.md
  - Recipes: recipes.md
  - Use:
      - Tables: clustering.md
      - The command: command.md
      - Files: files.md
      - Drawing: drawing.md
  - Teaching:
      - The page: page.md
      - A lesson: lesson.md
  - Method:
      - The search: method.md
      - The papers' dynamics: dynamics.md
      - Their equations: equations.md
  - Measurements:
      - Accuracy: accuracy.md
      - Speed: speed.md
      - The papers' results: papers.md
  - API reference: api.md
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: {warn_missing_types: false, warn_unknown_params: false}
            docstring_section_style: list
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            filters: ["!^_"]
