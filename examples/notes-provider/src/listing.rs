use schema_provider::{DataContext, DataSource, Result};

use crate::notes::Settings;
use crate::notes::data_sources::listing::structs::{Listing, Order};

impl DataSource for Listing {
    type Settings = Settings;

    async fn read(self, context: &DataContext<Self>) -> Result<Listing> {
        let mut file_names = Vec::new();
        for entry in std::fs::read_dir(&context.settings().folder)? {
            let name = entry?.file_name().into_string();
            file_names.extend(name.ok().filter(|name| name.ends_with(".txt")));
        }
        file_names.sort();
        if self.order == Some(Order::Descending) {
            file_names.reverse();
        }
        Ok(Listing { file_names, ..self })
    }
}
