# One resource of each type that has an identity. Those that are called `fixed` are what the others need.

resource "keycloak_realm" "LABEL" {
  realm = "NAME"
}

locals {
  realm = keycloak_realm.LABEL.id
}

resource "keycloak_group" "fixed" {
  realm_id = local.realm
  name     = "staff"
}

resource "keycloak_group" "other" {
  realm_id = local.realm
  name     = "guests"
}

resource "keycloak_role" "second_LABEL" {
  realm_id = local.realm
  name     = "writer"
}

resource "keycloak_role" "of_client_LABEL" {
  realm_id  = local.realm
  client_id = keycloak_openid_client.LABEL.id
  name      = "caller"
}

resource "keycloak_saml_client" "fixed" {
  realm_id  = local.realm
  client_id = "saml"
}

resource "keycloak_openid_client_scope" "fixed" {
  realm_id = local.realm
  name     = "extra"
}

resource "keycloak_openid_client" "LABEL" {
  realm_id                 = local.realm
  client_id                = "shop"
  access_type              = "CONFIDENTIAL"
  service_accounts_enabled = true
  full_scope_allowed       = false
}

resource "keycloak_role" "LABEL" {
  realm_id = local.realm
  name     = "reader"
}

resource "keycloak_user" "LABEL" {
  realm_id = local.realm
  username = "ann"
}

resource "keycloak_authentication_bindings" "LABEL" {
  realm_id     = local.realm
  browser_flow = "browser"
}

resource "keycloak_default_groups" "LABEL" {
  realm_id   = local.realm
  group_ids  = [keycloak_group.other.id]
  depends_on = [keycloak_user.second_LABEL, keycloak_openid_client.LABEL]
}

resource "keycloak_default_roles" "LABEL" {
  realm_id      = local.realm
  default_roles = ["uma_authorization"]
}

resource "keycloak_generic_client_role_mapper" "LABEL" {
  realm_id  = local.realm
  client_id = keycloak_openid_client.LABEL.id
  role_id   = keycloak_role.LABEL.id
}

resource "keycloak_generic_role_mapper" "LABEL" {
  realm_id        = local.realm
  client_scope_id = keycloak_openid_client_scope.fixed.id
  role_id         = keycloak_role.LABEL.id
}

resource "keycloak_user" "second_LABEL" {
  realm_id   = local.realm
  username   = "bob"
  depends_on = [keycloak_user.LABEL]
}

resource "keycloak_group" "third" {
  realm_id = local.realm
  name     = "members"
}

resource "keycloak_group_memberships" "LABEL" {
  realm_id = local.realm
  group_id = keycloak_group.third.id
  members  = [keycloak_user.second_LABEL.username]
}

resource "keycloak_group_roles" "LABEL" {
  realm_id = local.realm
  group_id = keycloak_group.fixed.id
  role_ids = [keycloak_role.LABEL.id]
}

resource "keycloak_users_permissions" "LABEL" {
  realm_id = local.realm
}

resource "keycloak_group_permissions" "LABEL" {
  realm_id   = local.realm
  group_id   = keycloak_group.fixed.id
  depends_on = [keycloak_users_permissions.LABEL]
}

resource "keycloak_openid_client_permissions" "LABEL" {
  realm_id   = local.realm
  client_id  = keycloak_openid_client.LABEL.id
  depends_on = [keycloak_group_permissions.LABEL]
}

resource "keycloak_identity_provider_token_exchange_scope_permission" "LABEL" {
  realm_id       = local.realm
  provider_alias = keycloak_oidc_identity_provider.LABEL.alias
  clients        = [keycloak_openid_client.LABEL.id]
  depends_on     = [keycloak_openid_client_permissions.LABEL]
}

resource "keycloak_kubernetes_identity_provider" "LABEL" {
  realm  = local.realm
  alias  = "cluster"
  issuer = "https://cluster.invalid"
}

resource "keycloak_oidc_facebook_identity_provider" "LABEL" {
  realm         = local.realm
  client_id     = "a"
  client_secret = "b"
}

resource "keycloak_oidc_github_identity_provider" "LABEL" {
  realm         = local.realm
  client_id     = "a"
  client_secret = "b"
}

resource "keycloak_oidc_google_identity_provider" "LABEL" {
  realm         = local.realm
  client_id     = "a"
  client_secret = "b"
}

resource "keycloak_oidc_identity_provider" "LABEL" {
  realm             = local.realm
  client_id         = "a"
  client_secret     = "b"
  alias             = "oidc"
  authorization_url = "https://login.invalid/auth"
  token_url         = "https://login.invalid/token"
}

resource "keycloak_saml_identity_provider" "LABEL" {
  realm                      = local.realm
  alias                      = "saml"
  entity_id                  = "https://login.invalid"
  single_sign_on_service_url = "https://login.invalid/saml"
}

resource "keycloak_openid_client_default_scopes" "LABEL" {
  realm_id       = local.realm
  client_id      = keycloak_openid_client.LABEL.id
  default_scopes = ["email"]
}

resource "keycloak_openid_client_optional_scopes" "LABEL" {
  realm_id        = local.realm
  client_id       = keycloak_openid_client.LABEL.id
  optional_scopes = ["phone"]
}

resource "keycloak_openid_client_service_account_realm_role" "LABEL" {
  realm_id                = local.realm
  service_account_user_id = keycloak_openid_client.LABEL.service_account_user_id
  role                    = keycloak_role.LABEL.name
}

resource "keycloak_openid_client_service_account_role" "LABEL" {
  realm_id                = local.realm
  client_id               = keycloak_openid_client.LABEL.id
  service_account_user_id = keycloak_openid_client.LABEL.service_account_user_id
  role                    = keycloak_role.of_client_LABEL.name
}

resource "keycloak_realm_client_policy_profile" "LABEL" {
  realm_id = local.realm
  name     = "strict"
}

resource "keycloak_realm_client_policy_profile_policy" "LABEL" {
  realm_id = local.realm
  name     = "all"
  profiles = [keycloak_realm_client_policy_profile.LABEL.name]
  condition {
    name = "any-client"
  }
}

resource "keycloak_realm_default_client_scopes" "LABEL" {
  realm_id       = local.realm
  default_scopes = ["email"]
  depends_on     = [keycloak_openid_client.LABEL, keycloak_saml_client.fixed]
}

resource "keycloak_realm_optional_client_scopes" "LABEL" {
  realm_id        = local.realm
  optional_scopes = ["phone"]
  depends_on      = [keycloak_openid_client.LABEL, keycloak_saml_client.fixed]
}

resource "keycloak_realm_events" "LABEL" {
  realm_id         = local.realm
  events_listeners = ["email"]
  depends_on       = [keycloak_authentication_bindings.LABEL]
}

resource "keycloak_realm_localization" "LABEL" {
  realm_id = local.realm
  locale   = "de"
  texts    = { hello = "Hallo" }
}

resource "keycloak_realm_user_profile" "LABEL" {
  realm_id = local.realm
  attribute {
    name = "username"
  }
  attribute {
    name = "email"
  }
  depends_on = [keycloak_user.second_LABEL, keycloak_openid_client.LABEL]
}

resource "keycloak_required_action" "LABEL" {
  realm_id = local.realm
  alias    = "UPDATE_PROFILE"
  name     = "Update Profile"
  enabled  = true
}

resource "keycloak_saml_client_default_scopes" "LABEL" {
  realm_id       = local.realm
  client_id      = keycloak_saml_client.fixed.id
  default_scopes = ["role_list"]
}

resource "keycloak_user_groups" "LABEL" {
  realm_id  = local.realm
  user_id   = keycloak_user.LABEL.id
  group_ids = [keycloak_group.fixed.id]
}

resource "keycloak_user_roles" "LABEL" {
  realm_id = local.realm
  user_id  = keycloak_user.LABEL.id
  role_ids = [keycloak_role.second_LABEL.id]
}
