"""The words that Forgeplan's content checks look for."""

TECHNOLOGIES = (
    "actix", "amqp", "angular", "ansible", "apache", "auth0", "aws", "axum", "azure", "bootstrap", "caddy",
    "cassandra", "cloudflare", "cockroachdb", "cognito", "digitalocean", "django", "docker", "dynamodb",
    "elasticsearch", "express", "fastapi", "firebase auth", "flask", "fly.io", "gatsby", "gcp", "gin",
    "graphql", "grpc", "helm", "heroku", "jwt", "kafka", "keycloak", "kubernetes", "lancedb", "laravel",
    "ldap", "material-ui", "mongodb", "mqtt", "mysql", "nats", "neo4j", "nestjs", "netlify", "next.js",
    "nginx", "nuxt", "oauth", "oauth2", "postgresql", "rabbitmq", "rails", "react", "redis", "rest",
    "rocket", "saml", "spring", "sqlite", "svelte", "tailwind", "terraform", "traefik", "vercel", "vite",
    "vue", "webpack", "websocket",
)  # fmt: skip

ADJECTIVES = (
    "easy", "efficient", "fast", "intuitive", "quick", "responsive", "robust", "scalable", "seamless",
    "simple", "smooth", "user-friendly",
)  # fmt: skip

QUANTIFIERS = (
    "a lot", "few", "many", "multiple", "number of", "numerous", "several", "some", "various",
)  # fmt: skip

FILLERS = (
    "absolutely essential", "at this point in time", "basic fundamentals", "completely finish",
    "due to the fact that", "end result", "final outcome", "for the purpose of", "future plans",
    "in a manner that", "in close proximity to", "in order to", "in the event of",
    "it is important to note that", "it should be noted that", "on a regular basis", "past history",
    "the application will provide", "the platform should support", "the system shall allow",
    "the system will allow users to", "users will be able to", "with regard to",
)  # fmt: skip

STUB_MARKERS = (
    "<Actor> can <capability>", "[Actor] can [capability]", "How our solution is different",
    "How the problem affects users", "Vision: What we're building", "What we are building and why",
    "What we're building", "What's in the MVP", "Как проблема влияет на пользователей",
    "Чем наше решение отличается", "Что входит в минимально жизнеспособный продукт",
    "Что мы строим и почему это важно",
)  # fmt: skip

# Frontmatter values that require extra sections.
DOMAIN_SECTIONS: dict[tuple[str, ...], tuple[str, ...]] = {
    ("healthcare", "health"): ("Compliance", "Privacy", "Audit"),
    ("fintech", "finance"): ("Compliance", "Security", "Audit"),
    ("govtech", "government"): ("Compliance", "Accessibility", "Security"),
    ("edtech", "education"): ("Accessibility", "Privacy"),
    ("saas", "b2b-saas"): ("Multi-tenancy", "SLA", "Security"),
}
PROJECT_TYPE_SECTIONS: dict[tuple[str, ...], tuple[str, ...]] = {
    ("api-backend", "api", "backend"): ("API", "Authentication", "Performance"),
    ("mobile-app", "mobile"): ("Platforms", "Offline", "Performance"),
    ("saas-b2b", "saas-b2c", "web-app"): ("Authentication", "Performance", "Accessibility"),
    ("cli-tool", "cli"): ("Interface", "Error Handling"),
    ("library", "sdk", "framework"): ("API", "Compatibility"),
}
