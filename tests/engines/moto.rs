//! moto, a mock of AWS, on loopback.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use crate::project::{Engine, Mirror, Project, installed};
use crate::support::eventually;

pub(crate) const USUAL_ACCOUNT: &str = "123456789012";

pub(crate) struct Moto {
    server: Child,
    address: SocketAddr,
}

impl Moto {
    pub(crate) fn start() -> Moto {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = Command::new(installed("moto-5.1.22").join("bin/moto_server"));
        command.args(["-H", "127.0.0.1", "-p", &address.port().to_string()]).env_clear();
        command
            .env("MOTO_EC2_LOAD_DEFAULT_AMIS", "false")
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let moto = Moto { server: command.spawn().unwrap(), address };
        eventually("moto listens", || TcpStream::connect(address).is_ok());
        moto
    }

    /// Whatever its provider sends comes here.
    pub(crate) fn project(&self, engine: Engine, config: &str) -> Project {
        self.project_with(engine, "aws-6.46.0", config)
    }

    pub(crate) fn project_with(&self, engine: Engine, package: &str, config: &str) -> Project {
        let url = format!("http://{}", self.address);
        let project = Project::under(engine, &Mirror::plain(package), config);
        let project = project
            .with("AWS_ENDPOINT_URL", &url)
            .with("HTTP_PROXY", &url)
            .with("HTTPS_PROXY", &url);
        let project =
            project.with("AWS_ACCESS_KEY_ID", "fake").with("AWS_SECRET_ACCESS_KEY", "fake");
        project.with("AWS_EC2_METADATA_DISABLED", true)
    }

    /// The whole response.
    pub(crate) fn get(&self, account: &str, service: &str, target: &str) -> String {
        self.send(&format!("GET {target}"), service, &format!("x-moto-account-id: {account}"), "")
    }

    /// The whole response to an `operation` of DynamoDB's.
    pub(crate) fn call(&self, operation: &str, json: &str) -> String {
        let headers = format!("X-Amz-Target: {operation}\r\nContent-Length: {}", json.len());
        self.send("POST /", "dynamodb", &headers, json)
    }

    /// moto checks no signature.
    fn send(&self, line: &str, service: &str, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(self.address).unwrap();
        let mut response = String::new();
        let credential = format!(
            "AWS4-HMAC-SHA256 Credential=fake/20200101/us-east-1/{service}/aws4_request, SignedHeaders=host, Signature=0"
        );
        let headers = format!("Host: {}\r\nAuthorization: {credential}\r\n{headers}", self.address);
        write!(stream, "{line} HTTP/1.0\r\n{headers}\r\n\r\n{body}").unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }
}

impl Drop for Moto {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

pub(crate) fn provider(more: &str) -> String {
    let flags = "skip_metadata_api_check = true\n skip_credentials_validation = true\n s3_use_path_style = true";
    format!("provider \"aws\" {{\n region = \"us-east-1\"\n {flags}\n {more}\n}}\n")
}
