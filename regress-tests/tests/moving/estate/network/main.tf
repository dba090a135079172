variable "name" {}
variable "subnets" {
  type = map(object({ cidr = string, zone = string, public = optional(bool, false) }))
}
variable "tags" {
  default = {}
}
variable "routes" {
  default = []
}
variable "dns_hostnames" {
  default = null
}

resource "aws_vpc" "this" {
  cidr_block           = "10.0.0.0/16"
  enable_dns_hostnames = var.dns_hostnames
  tags                 = merge(var.tags, { Name = var.name })
}

resource "aws_internet_gateway" "this" {
  vpc_id = aws_vpc.this.id
  tags   = { Name = "${var.name}-gateway" }
}

resource "aws_route_table" "this" {
  vpc_id = aws_vpc.this.id
  dynamic "route" {
    for_each = var.routes
    content {
      cidr_block = route.value
      gateway_id = aws_internet_gateway.this.id
    }
  }
  tags = { Name = "${var.name}-routes" }
}

resource "aws_route" "out" {
  route_table_id         = aws_route_table.this.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.this.id
}

module "subnet" {
  source   = "./subnet"
  for_each = var.subnets
  name     = "${var.name}-${each.key}"
  vpc_id   = aws_vpc.this.id
  table_id = aws_route_table.this.id
  layout   = each.value
}

output "vpc_id" {
  value = aws_vpc.this.id
}
output "subnet_ids" {
  value = [for subnet in module.subnet : subnet.id]
}
