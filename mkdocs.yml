site_name: simcc
site_dir: build/site
nav:
  - Start: index.md
  - Glossary: glossary.md
  - Tasks:
      - Enter my counters:
          - rosters.md
          - maps.md
      - Balance my list:
          - balance.md
          - prices.md
          - report.md
          - playtests.md
      - Try a house rule:
          - house-rules.md
          - compare.md
          - experiments.md
      - Tune my campaign:
          - campaign.md
          - supply.md
      - Price my own game:
          - own-army.md
          - own-game.md
  - Games:
      - "CC:AFV":
          - afv-rolls.md
          - afv-battles.md
          - afv-players.md
          - afv-rules.md
      - Axis & Allies Miniatures:
          - aam.md
          - aam-abilities.md
      - atkm.md
      - krieg.md
  - Reference:
      - commands.md
      - python.md
      - api.md
  - How it works:
      - methods.md
      - players.md
      - performance.md
      - architecture.md
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: google
            show_root_heading: true
            show_source: false
theme:
  name: mkdocs
  highlightjs: false  # it loads from the network
