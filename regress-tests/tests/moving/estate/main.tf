variable "ports" {
  default = [80, 443]
}
variable "topics" {
  default = ["orders", "refunds", "audit"]
}
locals {
  tags = { Team = "shop" }
}

module "network" {
  source = "./network"
  name   = "shop"
  subnets = {
    a = { cidr = "10.0.1.0/24", zone = "us-east-1a" }
    b = { cidr = "10.0.2.0/24", zone = "us-east-1b", public = true }
    c = { cidr = "10.0.3.0/24", zone = "us-east-1c" }
  }
  tags = local.tags
}

resource "aws_security_group" "web" {
  name_prefix = "web-"
  description = "The web servers"
  vpc_id      = module.network.vpc_id
  dynamic "ingress" {
    for_each = var.ports
    content {
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = ["10.0.0.0/16"]
    }
  }
  tags = merge(local.tags, { Name = "web" })
  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_ssm_parameter" "placement" {
  name  = "/shop/placement"
  type  = "String"
  value = jsonencode({ group = aws_security_group.web.id, subnets = module.network.subnet_ids })
}

resource "random_id" "suffix" {
  byte_length = 4
  keepers     = { generation = "first" }
}

module "store" {
  source = "./store"
  name   = "shop-${random_id.suffix.hex}"
  page   = "Welcome"
}

resource "aws_iam_role" "app" {
  name = "app"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

data "aws_iam_policy_document" "read" {
  statement {
    actions   = ["s3:GetObject"]
    resources = ["${module.store.arn}/*"]
  }
}

resource "aws_iam_policy" "read" {
  name   = "read"
  policy = data.aws_iam_policy_document.read.json
}

resource "aws_iam_role_policy_attachment" "read" {
  role       = aws_iam_role.app.name
  policy_arn = aws_iam_policy.read.arn
}

resource "aws_sns_topic" "events" {
  for_each = toset(var.topics)
  name     = each.key
  tags     = local.tags
}

resource "aws_ssm_parameter" "topic" {
  for_each = aws_sns_topic.events
  name     = "/shop/topics/${each.key}"
  type     = "String"
  value    = each.value.arn
}

resource "aws_cloudwatch_log_group" "app" {
  count             = 4
  name              = "/shop/app-${count.index}"
  retention_in_days = 7
  tags              = { Owner = "nobody" }
  lifecycle {
    ignore_changes = [tags["Owner"]]
  }
}

resource "random_password" "db" {
  length = 16
  # JSON escapes these.
  override_special = "<>&"
  min_special      = 2
}

resource "aws_ssm_parameter" "login" {
  name  = "/shop/login"
  type  = "SecureString"
  value = jsonencode({ user = "admin", password = random_password.db.result })
}

resource "local_sensitive_file" "password" {
  filename = "${path.module}/out/password"
  content  = random_password.db.result
}

resource "local_file" "suffix" {
  filename = "${path.module}/out/suffix"
  content  = random_id.suffix.hex
}

resource "terraform_data" "revision" {
  input = "revision-1"
}

resource "random_pet" "release" {
  lifecycle {
    replace_triggered_by = [terraform_data.revision]
  }
}

resource "time_static" "released" {
  triggers = { release = random_pet.release.id }
}

resource "local_file" "release" {
  filename = "${path.module}/out/release"
  content  = "${random_pet.release.id} at ${time_static.released.rfc3339}"
}

resource "aws_ssm_parameter" "release" {
  provider = aws.west
  name     = "/shop/release"
  type     = "String"
  value    = "${terraform_data.revision.output}: ${random_pet.release.id} at ${time_static.released.rfc3339}"
}

resource "aws_sns_topic" "standby" {
  provider = aws.west
  name     = "standby"
}

output "vpc" {
  value = module.network.vpc_id
}
output "page" {
  value = "s3://${module.store.name}/index.html"
}
