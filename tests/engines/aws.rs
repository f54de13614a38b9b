//! The shipped rules under `run`, with the real provider.

use crate::files::CREATES_FIRST;
use crate::moto::{Moto, USUAL_ACCOUNT, provider};
use crate::project::under_both_engines;

const APPLY: &str = "apply -auto-approve";
const BUCKET: &str = "resource \"aws_s3_bucket\" \"a\" {\n bucket = \"assets\"\n}\n";
const OTHER_ACCOUNT: &str = "111111111111";

/// A table with items, a key that has no identity, and a user whose policies wait for its ID.
fn module(size: u8) -> String {
    format!(
        r#"
resource "aws_dynamodb_table" "this" {{
  name         = "orders"
  hash_key     = "id"
  billing_mode = "PAY_PER_REQUEST"
  tags         = {{ size = "{size}" }}
  attribute {{
    name = "id"
    type = "S"
  }}
}}
resource "aws_kms_key" "this" {{
  description = "orders"
}}
resource "aws_iam_user" "this" {{
  name = "worker"
}}
resource "aws_iam_user_policy" "this" {{
  count  = 2
  user   = aws_iam_user.this.id
  name   = "grant-${{count.index}}"
  policy = jsonencode({{ Version = "2012-10-17", Statement = [{{ Effect = "Allow", Action = "kms:*", Resource = aws_kms_key.this.arn }}] }})
}}
"#
    )
}

/// A role of one name in each account, and a policy on the one of `alias`.
fn roles(policy: &str, alias: &str) -> String {
    let document = |rest: &str| {
        format!(
            "jsonencode({{ Version = \"2012-10-17\", Statement = [{{ Effect = \"Allow\", {rest} }}] }})"
        )
    };
    let trust =
        document("Action = \"sts:AssumeRole\", Principal = { Service = \"ec2.amazonaws.com\" }");
    let grant = document("Action = \"s3:*\", Resource = \"*\"");
    let mut config = String::new();
    for (alias, account) in [("first", USUAL_ACCOUNT), ("second", OTHER_ACCOUNT)] {
        config += &provider(&format!(
            "alias = \"{alias}\"\n assume_role {{\n role_arn = local.{alias}\n}}"
        ));
        config += &format!("locals {{\n {alias} = \"arn:aws:iam::{account}:role/admin\"\n}}\n");
        config += &format!(
            "resource \"aws_iam_role\" \"{alias}\" {{\n provider = aws.{alias}\n name = \"deployer\"\n assume_role_policy = {trust}\n}}\n"
        );
    }
    let settings = format!(
        "provider = aws.{alias}\n role = aws_iam_role.{alias}.name\n name = \"grant\"\n policy = {grant}"
    );
    config + &format!("resource \"aws_iam_role_policy\" \"{policy}\" {{\n {settings}\n}}\n")
}

under_both_engines! {
    fn a_module_that_is_renamed_and_edited_adds_and_destroys_nothing(engine) {
        let moto = Moto::start();
        let call = |name: &str| provider("") + &format!("module \"{name}\" {{\n source = \"./inner\"\n}}\n");
        let project = moto.project(engine, "");
        let providers = std::fs::read_to_string(project.path("providers.tf")).unwrap();
        let commit = |name, size| {
            project.write_file("inner/main.tf", &(providers.clone() + &module(size))).write(&call(name)).run("get").succeeds();
        };
        commit("old", 1);
        project.apply();
        moto.call("DynamoDB_20120810.PutItem", r#"{"TableName": "orders", "Item": {"id": {"S": "kept"}}}"#);

        commit("new", 2);
        project.ruled(APPLY).succeeds().says("0 added, 1 changed, 0 destroyed");
        assert!(moto.call("DynamoDB_20120810.Scan", r#"{"TableName": "orders"}"#).contains("kept"));
        assert!(moto.get(USUAL_ACCOUNT, "iam", "/?Action=ListUserPolicies&UserName=worker").contains(">grant-1<"));
    }

    fn a_required_name_is_announced_and_drawn_and_a_real_change_keeps_it(engine) {
        let moto = Moto::start();
        let user = |path: &str| provider("") + &format!("resource \"aws_iam_user\" \"a\" {{\n path = \"{path}\"\n}}\n");
        let project = moto.project(engine, &user("/a/"));
        project.ruled(APPLY).succeeds().says("will generate a name");
        let name = project.stored("aws_iam_user", "name");
        assert!(name.starts_with("iam-user-"), "{name}");
        project.write(&user("/b/")).ruled(APPLY).succeeds().says("0 added, 1 changed, 0 destroyed");
        assert!(moto.get(USUAL_ACCOUNT, "iam", "/?Action=ListUsers").contains(&name));
    }

    fn the_readme_shows_what_a_rename_does(engine) {
        let moto = Moto::start();
        let topic = |name: &str| format!("{}resource \"aws_sns_topic\" \"{name}\" {{\n name = \"alerts\"\n}}\n", provider(""));
        let project = moto.project(engine, &topic("alerts"));
        project.apply();
        project.write(&topic("alarms"));

        let transcript = include_str!("../../README.md").split("```").nth(1).unwrap();
        let exchanges = Vec::from_iter(transcript.split("\n$ ").skip(1));
        assert_eq!(exchanges.len(), 2);
        for (exchange, ran) in exchanges.iter().zip([project.run("plan"), project.ruled("plan")]) {
            exchange.trim().lines().skip(1).fold(ran.succeeds(), |ran, line| ran.says(line));
        }
    }

    fn a_replacement_that_creates_first_keeps_a_topic_and_a_buckets_versioning(engine) {
        let moto = Moto::start();
        let are_there = || {
let topics = moto.get(USUAL_ACCOUNT, "sns", "/?Action=ListTopics");
let versioning = moto.get(USUAL_ACCOUNT, "s3", "/assets?versioning");
            [topics.contains(":alerts<"), versioning.contains("Enabled")]
        };
        let topic = format!("resource \"aws_sns_topic\" \"a\" {{\n name = \"alerts\"\n {CREATES_FIRST}\n}}\n");
        let enabled = "bucket = aws_s3_bucket.a.id\n versioning_configuration {\n status = \"Enabled\"\n}";
        let versioning = format!("resource \"aws_s3_bucket_versioning\" \"a\" {{\n {enabled}\n {CREATES_FIRST}\n}}\n");
        let project = moto.project(engine, &[&provider(""), BUCKET, &topic, &versioning].concat());
        project.apply();

        let replace = "apply -auto-approve -replace=aws_sns_topic.a -replace=aws_s3_bucket_versioning.a";
        project.ruled(replace).succeeds().says("2 added, 0 changed, 2 destroyed");
        assert_eq!(are_there(), [true, true]);
        project.run(replace).succeeds();
        assert_eq!(are_there(), [false, false]);
    }

    fn a_topic_moves_to_another_role_of_its_account_unless_a_dropped_policy_would_stay(engine) {
        let moto = Moto::start();
        let topic = |role: &str, more: &str| {
            let alias = |role| provider(&format!("alias = \"{role}\"\n assume_role {{\n role_arn = \"arn:aws:iam::{USUAL_ACCOUNT}:role/{role}\"\n}}"));
            let topic = format!("resource \"aws_sns_topic\" \"{role}\" {{\n provider = aws.{role}\n name = \"alerts\"\n {more}\n}}\n");
            alias("deploy") + &alias("messaging") + &topic
        };
        let grant = "{ Effect = \"Allow\", Principal = \"*\", Action = \"sns:Publish\", Resource = \"*\" }";
        let policy = format!("policy = jsonencode({{ Statement = [{grant}] }})");
        let project = moto.project(engine, &topic("deploy", &policy));
        project.apply();
        project.write(&topic("messaging", "")).ruled(APPLY).fails().says("would keep its `policy`");
        project.write(&topic("messaging", &policy)).ruled(APPLY).succeeds().says("0 added, 0 changed, 0 destroyed");
        assert!(moto.get(USUAL_ACCOUNT, "sns", "/?Action=ListTopics").contains(":alerts<"));
    }

    fn a_policy_that_moves_to_another_accounts_role_of_that_name_is_detached(engine) {
        let moto = Moto::start();
        let has_it = |account| moto.get(account, "iam", "/?Action=ListRolePolicies&RoleName=deployer").contains(">grant<");
        let project = moto.project(engine, &roles("old", "first"));
        project.apply();
        assert_eq!([USUAL_ACCOUNT, OTHER_ACCOUNT].map(has_it), [true, false]);
        project.write(&roles("new", "second")).ruled(APPLY).succeeds().omits("skip");
        assert_eq!([USUAL_ACCOUNT, OTHER_ACCOUNT].map(has_it), [false, true]);
    }
}
