# Each value here is one that the server or the provider stores in another spelling.

resource "keycloak_realm" "a" {
  realm = "NAME"
}

locals {
  realm = keycloak_realm.a.id
}

resource "keycloak_user" "a" {
  realm_id = local.realm
  username = "ann"
  email    = "Ann@Example.com"
}

resource "keycloak_realm_client_policy_profile" "a" {
  realm_id = local.realm
  name     = "strict"
  executor {
    name          = "secure-client-authenticator"
    configuration = { allowed-client-authenticators = "[\"client-secret\", \"client-jwt\"]" }
  }
}

resource "keycloak_realm_client_policy_profile_policy" "a" {
  realm_id = local.realm
  name     = "some"
  profiles = [keycloak_realm_client_policy_profile.a.name]
  condition {
    name          = "client-roles"
    configuration = { roles = "[\"reader\", \"writer\"]" }
  }
}

resource "keycloak_realm_user_profile" "a" {
  realm_id   = local.realm
  depends_on = [keycloak_user.a]
  attribute {
    name = "username"
  }
  attribute {
    name = "email"
    permissions {
      view = ["admin"]
      edit = ["admin"]
    }
  }
  attribute {
    name        = "team"
    annotations = { inputOptionLabels = "{\"red\": \"Red\"}" }
    validator {
      name   = "options"
      config = { options = "[\"red\", \"blue\"]" }
    }
  }
}

resource "keycloak_realm_events" "a" {
  realm_id       = local.realm
  events_enabled = true
}

resource "keycloak_saml_client" "a" {
  realm_id            = local.realm
  client_id           = "saml"
  signing_certificate = "MIIB\n"
}
