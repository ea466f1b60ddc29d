# Every shipped AWS kind, with resources of two other providers, for `jetway import`.

provider "aws" {
  alias                       = "europe"
  region                      = "eu-west-1"
  access_key                  = "testing"
  secret_key                  = "testing"
  skip_metadata_api_check     = true
  skip_credentials_validation = true
}

data "aws_caller_identity" "me" {}

locals {
  read = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }]
  })
}

module "network" {
  source = "./network"
}

resource "random_password" "db" {
  length  = 24
  special = false
}

resource "aws_db_subnet_group" "main" {
  name       = "imported"
  subnet_ids = module.network.subnet_ids
}

resource "aws_db_parameter_group" "main" {
  name_prefix = "imported-"
  family      = "postgres16"
}

resource "aws_db_instance" "main" {
  identifier                 = "imported"
  engine                     = "postgres"
  instance_class             = "db.t3.micro"
  allocated_storage          = 10
  username                   = "shop"
  password                   = random_password.db.result
  db_subnet_group_name       = aws_db_subnet_group.main.name
  parameter_group_name       = aws_db_parameter_group.main.name
  auto_minor_version_upgrade = false
  skip_final_snapshot        = true
  apply_immediately          = true
  timeouts {
    delete = "10m"
  }
}

resource "aws_iam_role" "worker" {
  name = "imported-worker"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "ec2.amazonaws.com" }, Action = "sts:AssumeRole" }]
  })
}

resource "aws_iam_role_policy" "read" {
  role   = aws_iam_role.worker.name
  policy = local.read
}

resource "aws_iam_policy" "read" {
  name   = "imported-read"
  policy = local.read
}

resource "aws_iam_role_policy_attachment" "read" {
  role       = aws_iam_role.worker.name
  policy_arn = aws_iam_policy.read.arn
}

resource "aws_iam_user" "robot" {
  name = "imported-robot"
  tags = { account = data.aws_caller_identity.me.account_id, token = random_password.db.result }
}

resource "aws_iam_user_policy_attachment" "read" {
  user       = aws_iam_user.robot.name
  policy_arn = aws_iam_policy.read.arn
}

resource "aws_iam_access_key" "robot" {
  user = aws_iam_user.robot.name
}

resource "aws_s3_bucket" "logs" {
  bucket        = "imported-logs"
  force_destroy = true
}

resource "aws_s3_bucket_versioning" "logs" {
  bucket = aws_s3_bucket.logs.id
  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_public_access_block" "logs" {
  bucket            = aws_s3_bucket.logs.id
  block_public_acls = true
}

resource "aws_s3_bucket_server_side_encryption_configuration" "logs" {
  bucket = aws_s3_bucket.logs.id
  rule {
    apply_server_side_encryption_by_default {
      sse_algorithm = "AES256"
    }
  }
}

resource "aws_s3_bucket_policy" "logs" {
  bucket = aws_s3_bucket.logs.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Deny", Principal = "*", Action = "s3:PutObjectAcl", Resource = "${aws_s3_bucket.logs.arn}/*" }]
  })
}

resource "aws_sns_topic" "orders" {
  name = "imported-orders"
}

resource "aws_sqs_queue" "orders" {
  name                       = "imported-orders"
  visibility_timeout_seconds = 0
}

resource "aws_sqs_queue_policy" "orders" {
  queue_url = aws_sqs_queue.orders.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "sns.amazonaws.com" }, Action = "sqs:SendMessage", Resource = "*" }]
  })
}

resource "aws_sns_topic_subscription" "orders" {
  topic_arn = aws_sns_topic.orders.arn
  protocol  = "sqs"
  endpoint  = aws_sqs_queue.orders.arn
}

resource "aws_ssm_parameter" "password" {
  name  = "/imported/password"
  type  = "SecureString"
  value = random_password.db.result
}

resource "aws_ssm_parameter" "europe" {
  provider       = aws.europe
  name           = "/imported/greeting"
  type           = "String"
  insecure_value = "$${not} a template\n"
}

# The shipped provider does not include this type.
resource "aws_iam_group" "staff" {
  name = "imported-staff"
}

resource "postgresql_role" "shop" {
  name     = "shop"
  login    = true
  password = random_password.db.result
}

resource "postgresql_database" "shop" {
  name  = "shop"
  owner = postgresql_role.shop.name
}

resource "postgresql_schema" "sales" {
  name     = "sales"
  database = postgresql_database.shop.name
  owner    = postgresql_role.shop.name
}

resource "postgresql_role" "reader" {
  name = "reader"
}

resource "postgresql_grant" "reader" {
  database    = postgresql_database.shop.name
  schema      = postgresql_schema.sales.name
  role        = postgresql_role.reader.name
  object_type = "schema"
  privileges  = ["USAGE"]
}

resource "postgresql_default_privileges" "reader" {
  database    = postgresql_database.shop.name
  schema      = postgresql_schema.sales.name
  owner       = postgresql_role.shop.name
  role        = postgresql_role.reader.name
  object_type = "table"
  privileges  = ["SELECT"]
}

resource "postgresql_function" "one" {
  name     = "one"
  database = postgresql_database.shop.name
  returns  = "integer"
  language = "sql"
  body     = "SELECT 1"
}
