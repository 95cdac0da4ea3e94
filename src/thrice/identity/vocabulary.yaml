# The technologies that thrice knows, as category -> group -> name -> signs. The names in one group are rivals.
# A name is a spelling of itself. Signs are separated by commas; docs/identity.md explains each:
#   word   another spelling        $go test   a command        /*.go   an edited file
#   ~word  also an ordinary word; more tildes (up to three) ask for more proof from the sentence
version: 1

frameworks:
  front end:
    React: ~React, ReactJS, React.js, /*.jsx, /*.tsx
    Vue: VueJS, Vue.js, Vue2, Vue3, /*.vue, $vue-tsc
    Angular: ~Angular, AngularJS, Angular.js, $ng, /angular.json
    Svelte: ~Svelte, SvelteKit, /*.svelte, $svelte-check
    SolidJS: Solid.js
    Preact:
    Ember: ~~Ember, Ember.js, EmberJS
    Alpine.js: AlpineJS
    htmx:
    jQuery:
  full stack:
    Next.js: NextJS, $next, /next.config.js, /next.config.mjs, /next.config.ts
    Nuxt: Nuxt.js, NuxtJS, $nuxt, $nuxi, /nuxt.config.ts
    Remix: ~~Remix
    Astro: ~Astro, /*.astro, $astro
    Gatsby: ~~Gatsby, $gatsby
  styling:
    Tailwind CSS: ~Tailwind, TailwindCSS, /tailwind.config.js, /tailwind.config.ts
    Bootstrap: ~~~Bootstrap, Bootstrap CSS
    Sass: ~Sass, SCSS, /*.scss
    styled-components:
  state:
    Redux:
    Zustand:
    MobX:
    Pinia:
  back end:
    FastAPI: $fastapi
    Django: $django-admin, $manage.py, Django REST Framework
    Flask: ~Flask, $flask
    Express: ~~Express, Express.js, ExpressJS
    NestJS: Nest.js, $nest, /nest-cli.json
    Fastify:
    Hono:
    Rails: ~Rails, Ruby on Rails, $rails
    Laravel: $artisan
    Symfony:
    Spring Boot: ~~Spring, SpringBoot, Spring Framework
    ASP.NET: ASP.NET Core
    Phoenix: ~~~Phoenix, Phoenix LiveView, Phoenix framework
    Gin: ~~Gin
    Axum:
    Actix: actix-web
    Ktor:
  mobile:
    React Native: $react-native
    Expo: ~~Expo, $expo
    Flutter: ~Flutter, $flutter, /pubspec.yaml
    SwiftUI:
    UIKit:
    Jetpack Compose:
    Ionic: ~Ionic, $ionic
    Xamarin:
  desktop:
    Electron: ~Electron, $electron
    Tauri: $tauri, /tauri.conf.json
  data access:
    Prisma: $prisma, /*.prisma
    Drizzle: ~~Drizzle, $drizzle-kit
    TypeORM: $typeorm
    SQLAlchemy: $alembic
    Hibernate: ~~Hibernate
  machine learning:
    PyTorch:
    TensorFlow:
    scikit-learn: sklearn
  data frames:
    pandas:
  arrays:
    NumPy:
  validation:
    Pydantic:
  task queue:
    Celery: ~Celery, $celery
  async runtime:
    Tokio:

languages:
  language:
    Python: Python3, /*.py, /pyproject.toml, $pytest, $mypy, $ruff
    JavaScript: JS, /*.js, /*.jsx
    TypeScript: ~TS, /*.ts, /*.tsx, /tsconfig.json, $tsc
    Go: ~~Go, Golang, /*.go, /go.mod, $go, $gofmt, $golangci-lint
    Rust: ~Rust, rustc, /*.rs, /Cargo.toml, $cargo
    Java: ~Java, /*.java, $javac
    Kotlin: /*.kt
    Swift: ~~Swift, /*.swift, $swift
    Ruby: ~~Ruby, /*.rb, /Gemfile
    PHP: /*.php, $composer
    C#: CSharp, dotnet, /*.cs, /*.csproj
    C++: /*.cpp, /*.cc, /*.hpp
    C: ~~~C, /*.c
    Scala: /*.scala, $sbt
    Elixir: ~Elixir, /*.ex, /*.exs, $mix
    Haskell: /*.hs, $cabal
    Clojure: /*.clj
    OCaml: /*.ml
    Dart: ~~Dart, /*.dart
    Julia: ~~~Julia, /*.jl
    Lua: /*.lua
    Zig: ~Zig, /*.zig, $zig
    Solidity: ~Solidity, /*.sol

architecture:
  structure:
    Microservices: microservice, micro services
    Monolith: monoliths, monolithic architecture, ~~~monolithic
    Serverless: AWS Lambda, Lambda functions, cloud functions, /serverless.yml
  messaging:
    Event-driven: event sourcing, event-sourced, pub/sub, CQRS
  API style:
    REST: ~~REST, RESTful, REST API, REST APIs
    GraphQL: /*.graphql
    gRPC: $grpcurl
    tRPC:
  data model:
    SQL: relational database, relational databases, /*.sql
    NoSQL: document database, document databases, document store
  database:
    PostgreSQL: Postgres, $psql, $pg_dump
    MySQL: MariaDB, $mysql
    SQLite: SQLite3
    MongoDB: Mongo, $mongosh
    DynamoDB:
    Cassandra: ~~~Cassandra, Apache Cassandra
  cache:
    Redis: $redis-cli
    Memcached:
  broker:
    Kafka: ~Kafka
    RabbitMQ:

security:
  authentication:
    JWT: JWTs, JSON web token, JSON web tokens
    Sessions: >-
      ~~~sessions, session cookie, session cookies, cookie sessions, server-side sessions, session auth,
      session authentication, session-based auth, session-based authentication
    OAuth: OAuth2, OAuth2.0, OIDC, OpenID Connect
    API keys: ~~API keys, ~~~API key, API key auth, API key authentication
    Certificates: ~~~certificates, mTLS, mutual TLS, client certificates, certificate-based auth, certificate pinning
    Passkeys: passkey, WebAuthn
    SAML:

style:
  priority:
    Performance: ~~~performance, ~~~speed
    Readability: readable code, ~~~clarity, ~~~readable
  process:
    TDD: test-driven, test-first, write tests first, write the tests first, tests before code
    BDD: behaviour-driven, behavior-driven
  paradigm:
    Functional programming: ~~~functional, ~~~FP, functional style, pure functions
    OOP: object-oriented, ~~~classes
  typing:
    Static typing: >-
      strict typing, strong typing, statically typed, strongly typed, static types, strict types, type hints,
      type annotations, type safety
    Dynamic typing: dynamically typed, duck typing

testing:
  test runner:
    pytest: $pytest, /conftest.py, /pytest.ini
    unittest: $unittest
    Jest: $jest, /jest.config.js, /jest.config.ts
    Vitest: $vitest, /vitest.config.ts, /vitest.config.js
    Mocha: ~~Mocha, $mocha
    Jasmine: ~~~Jasmine, $jasmine
    bun test: $bun test
    go test: ~~~go test, $go test, /*_test.go
    cargo test: $cargo test, $cargo nextest
    JUnit: JUnit5
    RSpec: $rspec, /*_spec.rb
    Minitest:
    PHPUnit: $phpunit
    xUnit:
    NUnit:
    XCTest:
  end to end:
    Playwright: ~Playwright, $playwright, /playwright.config.ts
    Cypress: ~Cypress, $cypress, /*.cy.ts, /*.cy.js
    Selenium: ~Selenium
    Puppeteer: ~Puppeteer
  components:
    Testing Library: ~~~Testing Library, React Testing Library

tools:
  runtime:
    Node.js: NodeJS, ~~~Node
    Bun: ~Bun, $bun, $bunx, /bunfig.toml, /bun.lock, /bun.lockb
    Deno: $deno, /deno.json
  JavaScript packages:
    npm: $npm, /package-lock.json
    pnpm: $pnpm, /pnpm-workspace.yaml, /pnpm-lock.yaml
    Yarn: ~Yarn, $yarn, /yarn.lock
  Python packages:
    uv: ~uv, $uv, $uvx, /uv.lock
    pip: ~pip, $pip, $pip3
    Poetry: ~~Poetry, $poetry, /poetry.lock
    Conda: $conda
  Rust packages:
    Cargo: ~Cargo
  tasks:
    Make: ~~~Make, Makefile, Makefiles, $make, /Makefile
    mise: ~mise, $mise, /mise.toml
    Gradle: $gradle, $gradlew
    Maven: ~Maven, $mvn, $mvnw, /pom.xml
    Bazel: $bazel
    CMake: $cmake, /CMakeLists.txt
  bundler:
    Vite: $vite, /vite.config.ts, /vite.config.js
    webpack: $webpack, /webpack.config.js
  linter:
    ESLint: $eslint, /eslint.config.js, /eslint.config.mjs
    Biome: ~Biome, $biome, /biome.json
    Ruff: ~Ruff, $ruff
    Flake8: $flake8
    golangci-lint: $golangci-lint, /.golangci.yml, /.golangci.yaml
  formatter:
    Prettier: ~~Prettier, $prettier
  type checker:
    mypy:
  web server:
    nginx:
  containers:
    Docker: $docker, $docker-compose, /Dockerfile, /docker-compose.yml
    Podman: $podman
  deployment:
    Kubernetes: k8s, $kubectl, $helm, /Chart.yaml
  infrastructure:
    Terraform: $terraform, /*.tf
    Pulumi: $pulumi
    Ansible: $ansible-playbook

terminology:
  domain:
    Fintech: KYC, AML, ~~reconciliation, chargeback, chargebacks, PCI DSS, SEPA, IBAN, ~ACH, PSD2, ~~ledger
    Healthcare: HIPAA, FHIR, HL7, EHR, DICOM, patient records, clinical trial
    E-commerce: ecommerce, SKU, SKUs, shopping cart, cart abandonment, order fulfilment, order fulfillment
    Advertising: ~~~Advertising, adtech, CPM, ROAS, real-time bidding, ad server
    Insurance: ~~~Insurance, insurtech, underwriting, policyholder, actuarial, reinsurance
    Logistics: ~~~Logistics, waybill, bill of lading, last-mile, WMS, 3PL
    Cryptography: ECIES, ECDSA, Ed25519, AES-GCM, HKDF, key derivation, end-to-end encryption
    Blockchain: smart contract, smart contracts, DeFi, ERC-20, NFT, NFTs
    Machine learning: fine-tuning, hyperparameter, hyperparameters, embeddings, training data
    Data engineering: ETL, ELT, data warehouse, lakehouse, OLAP

# Files that list a project's dependencies, each with what it shows by being there.
manifests: {
  package.json: JavaScript, pyproject.toml: Python, requirements.txt: Python, setup.py: Python, Pipfile: Python,
  go.mod: Go, Cargo.toml: [Rust, Cargo], Gemfile: Ruby, composer.json: PHP, pubspec.yaml: Dart,
  pom.xml: Java, build.gradle: [Java, Gradle], build.gradle.kts: [Kotlin, Gradle],
  compose.yml: Docker, compose.yaml: Docker, docker-compose.yml: Docker, docker-compose.yaml: Docker}

# What a language is used for: "Python for backends".
purposes:
  backends: backend, back-end, back-ends, server, servers, server-side, service, services, api, apis
  front ends: frontend, frontends, front-end, front-ends, ui, uis, browser
  scripts: script, scripting, automation
  command-line tools: cli, clis, command-line, tooling
  data work: data, analytics, notebooks, pipelines
  machine learning: ml, machine, ai
  mobile apps: mobile, ios, android
  systems work: systems, embedded, firmware
  games: game

# Phrases that hold a spelling but mean something else.
ordinary: >-
  Monty Python, ball python, pet python, angular momentum, angular velocity, rust belt, off the rails, guard rails,
  in jest, Java island, Franz Kafka, electron microscope, Django Unchained, Django Reinhardt, api graphql,
  SQL injection

# Names without an entry that would otherwise pass for ordinary words, or for jargon.
names: >-
  Agile Airflow Amplify Apache Apollo AWS Azure Babel Bash Beam Black Boost Bruno Chef Compose Confluence Consul Crystal Dagger
  Eclipse Elm Envoy Enzyme Fish Flux FTP GCP Glide Grunt Gulp Helix Helm Hugo Hypothesis Jenkins Linear Locust Moment Neon Nomad
  Notion Oracle Parcel Pest Pickle Postman Prometheus Puppet Railway Realm Render Renovate Requests Rider Scrum Sentry Slack Snowflake
  SOAP Spark Sphinx Storybook Stripe Temporal Travis Ubuntu Unity Unreal Vagrant Vault Vim WASM Waterfall XML YAML

# Never names, in any letter case: general computing, the calendar, and words that people shout.
common: >-
  ACL ADR AES AKA AMD ANSI API APIS APP ARM ASAP ASCII AST BOM BTW CDN CEO CLI CMD CORS CPU CRLF CRUD CSP CSRF
  CSS CSV CTA CTO CVE CWD DEV DIR DNS DOM DRY DSL DTO EDT ENV EOD EOF EOL ESM EST ETA FAQ FIXME FYI GIF GMT
  GNU GPG GPT GPU GUI GUID HMAC HTML HTTP HTTPS IAM IDE IDS IIRC IMO INFO ISO JPEG JPG JSON JSONL JSX JVM KISS LGTM LLM
  LOC LOL LSP LTS MCP MIT MVC MVP NPE OOM ORM OSS OSX PDF PDT PID PNG POC POSIX PRD PROD PST PTY RAM RFC RPC RSA SDK
  SEO SHA SMS SMTP SOLID SPA SRC SSD SSE SSH SSL SSO SSR STDIN SVG TBD TCP TLDR TLS TMP TODO TOML TSV TSX TTL TTY TUI
  UAT UDP URI URL USA USB USD UTC UTF UUID VPN WIP WSL WTF XSS XXX YAGNI YML ZIP
  AI CI CD DB DX E2E ID IO JS OK OS PR QA UI UX VM a11y async auth backend boolean boilerplate bundler changelog codebase
  codegen config cron dataframe deps devtools docstring dotfile enum endpoint frontend i18n infra linter lockfile lint
  microservice middleware monorepo namespace param readme realtime refactor regex repo runtime schema stdlib stdout standup
  timestamp toolchain typecheck webhook websocket workflow afaik brb fwiw gonna haha hmm imho lmao meh gtfo ngl resize nope ugh wanna
  Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March April June July August September October
  November December Q1 Q2 Q3 Q4 English REDACTED
  ADD ALL ALSO AND ANY ARE ASK BAD BEST BIG BOTH BUG BUT CAN CODE COPY DATA DID DOES DONE DONT EACH EDIT END ERR EVER
  FAIL FILE FIRST FIX FOR FROM FULL GET GOOD HAS HAVE HEAD HELP HERE HIGH HOME HOW INTO ITS JOIN JUST KEEP KEY LAST LIKE
  LIST LOG LOT LOW MAIN MAKE MANY MAX MAY MIN MORE MOST MUCH MUST NAME NEED NEW NEXT NONE NOT NOTE NOW NULL OFF OLD ONCE
  ONE ONLY OPEN OUR OUT OWN PASS PATH PLAN PORT POST PUSH PUT READ REAL RED REDO UNDO RUN SAME SEE SET SKILL SKIP SOME STATE STEP
  STILL STOP SURE TASK TEST TEXT THAN THAT THE THEM THEN THEY THIS TOO TOP TRUE TRY TWO TYPE USE USER VERY WAIT WANT
  WARN WAS WAY WHAT WHEN WHO WHY WILL WITH WORK WRONG YES YET YOU YOUR ZERO
