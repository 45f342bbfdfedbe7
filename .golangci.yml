version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, unconvert, unparam]
  settings:
    # The import order, from the bottom up. Each rule denies one layer's packages
    # to the folders of all the layers before it. Tests may import anything.
    depguard:
      rules:
        1-text-and-disk:
          files:
            - "${base-path}/{forum,tree,archive}/**"
            - "${base-path}/internal/{version,saved}/**"
            - "!$test"
          deny:
            - pkg: github.com/threadmill/threadmill/internal/text
            - pkg: github.com/threadmill/threadmill/internal/disk
            - pkg: github.com/threadmill/threadmill/internal/output/table
        2-page-and-scan:
          files:
            - "${base-path}/{forum,tree,archive}/**"
            - "${base-path}/internal/{version,saved,text,disk,output/table}/**"
            - "!$test"
          deny:
            - pkg: github.com/threadmill/threadmill/internal/page
            - pkg: github.com/threadmill/threadmill/internal/scan
        3-site:
          files:
            - "${base-path}/{forum,tree,archive}/**"
            - "${base-path}/internal/{version,saved,text,disk,output/table,page,scan}/**"
            - "!$test"
          deny:
            - pkg: github.com/threadmill/threadmill/internal/site
        4-facades:
          files:
            - "${base-path}/{forum,tree,archive}/**"
            - "${base-path}/internal/{version,saved,text,disk,output/table,page,scan,site}/**"
            - "!$test"
          deny:
            - pkg: github.com/threadmill/threadmill/extract
            - pkg: github.com/threadmill/threadmill/classify
            - pkg: github.com/threadmill/threadmill/induce
            - pkg: github.com/threadmill/threadmill/internal/examples
        5-crawl:
          files:
            - "${base-path}/{forum,tree,archive,extract,classify,induce}/**"
            - "${base-path}/internal/{version,saved,text,disk,output/table,page,scan,site,examples}/**"
            - "!$test"
          deny:
            - pkg: github.com/threadmill/threadmill/crawl
        6-measure:
          files:
            - "${base-path}/{forum,tree,archive,extract,classify,induce,crawl}/**"
            - "${base-path}/internal/{version,saved,text,disk,output/table,page,scan,site,examples}/**"
            - "!$test"
          deny:
            - pkg: github.com/threadmill/threadmill/internal/measure
            - pkg: github.com/threadmill/threadmill/datasets
        7-results:
          files:
            - "${base-path}/{forum,tree,archive,extract,classify,induce,crawl,datasets}/**"
            - "${base-path}/internal/{version,saved,text,disk,output/table,page,scan,site,examples,measure}/**"
            - "!$test"
          deny:
            - pkg: github.com/threadmill/threadmill/internal/output/boards
            - pkg: github.com/threadmill/threadmill/internal/output/mask
            - pkg: github.com/threadmill/threadmill/internal/output/pseudonym
            - pkg: github.com/threadmill/threadmill/internal/output/report
            - pkg: github.com/threadmill/threadmill/internal/explore
            - pkg: github.com/threadmill/threadmill/evaluate
        8-job:
          files:
            - "${base-path}/{forum,tree,archive,extract,classify,induce,crawl,datasets,evaluate}/**"
            - "${base-path}/internal/{version,saved,text,disk,output/table,page,scan,site,examples,measure,output/boards,output/mask,output/pseudonym,output/report,explore}/**"
            - "!$test"
          deny:
            - pkg: github.com/threadmill/threadmill/internal/job
            - pkg: github.com/threadmill/threadmill/internal/live
        9-commands:
          files:
            - "${base-path}/{forum,tree,archive,extract,classify,induce,crawl,datasets,evaluate}/**"
            - "${base-path}/internal/{version,saved,text,disk,output/table,page,scan,site,examples,measure,output/boards,output/mask,output/pseudonym,output/report,explore,job,live}/**"
            - "!$test"
          deny:
            - pkg: github.com/threadmill/threadmill/internal/cli
  exclusions:
    presets: [std-error-handling]
    rules:
      # Word lists in other languages look like misspelled English.
      - linters: [misspell]
        path: (internal/(text|page|scan/gate)|datasets)/
formatters:
  enable: [gofmt]
