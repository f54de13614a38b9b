resource "kubernetes_namespace_v1" "LABEL" {
  metadata {
    name = "NAME"
  }
  timeouts {
    delete = "2s"
  }
}

resource "kubernetes_config_map_v1" "LABEL" {
  metadata {
    name      = "app"
    namespace = kubernetes_namespace_v1.LABEL.metadata[0].name
  }
  data = { level = "debug" }
}

resource "kubernetes_deployment_v1" "LABEL" {
  wait_for_rollout = false
  metadata {
    name      = "app"
    namespace = kubernetes_namespace_v1.LABEL.metadata[0].name
  }
  spec {
    selector {
      match_labels = { app = "app" }
    }
    template {
      metadata {
        labels = { app = "app" }
      }
      spec {
        container {
          name  = "app"
          image = "app:1"
        }
      }
    }
  }
}

resource "kubernetes_limit_range_v1" "LABEL" {
  metadata {
    name      = "app"
    namespace = kubernetes_namespace_v1.LABEL.metadata[0].name
  }
  spec {
    limit {
      type = "Pod"
      max  = { memory = "1024Mi" }
    }
  }
}
