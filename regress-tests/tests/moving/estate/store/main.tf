variable "name" {}
variable "page" {}

resource "aws_s3_bucket" "this" {
  bucket        = var.name
  force_destroy = true
}

resource "aws_s3_bucket_public_access_block" "this" {
  bucket            = aws_s3_bucket.this.id
  block_public_acls = true
}

resource "aws_s3_bucket_policy" "this" {
  bucket = aws_s3_bucket.this.id
  policy = <<-JSON
    {
      "Version": "2012-10-17",
      "Statement": [{
        "Effect": "Deny",
        "Principal": "*",
        "Action": "s3:DeleteObjectTagging",
        "Resource": "${aws_s3_bucket.this.arn}/*"
      }]
    }
  JSON

  depends_on = [aws_s3_bucket_public_access_block.this]
}

resource "aws_s3_object" "page" {
  bucket       = aws_s3_bucket.this.id
  key          = "index.html"
  content      = var.page
  content_type = "text/html"
}

output "arn" {
  value = aws_s3_bucket.this.arn
}
output "name" {
  value = aws_s3_bucket.this.bucket
}
