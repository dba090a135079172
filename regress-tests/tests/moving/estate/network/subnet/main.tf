variable "name" {}
variable "vpc_id" {}
variable "table_id" {}
variable "layout" {}

resource "aws_subnet" "this" {
  count                   = 1
  vpc_id                  = var.vpc_id
  cidr_block              = var.layout.cidr
  availability_zone       = var.layout.zone
  map_public_ip_on_launch = var.layout.public
  tags                    = { Name = var.name }
}

resource "aws_route_table_association" "this" {
  count          = 1
  subnet_id      = element(aws_subnet.this[*].id, count.index)
  route_table_id = var.table_id
}

output "id" {
  value = try(aws_subnet.this[0].id, null)
}
